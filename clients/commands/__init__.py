"""One module for each subcommand, with a `run` that takes the parsed options."""
