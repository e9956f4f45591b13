"""What each subcommand accepts. A function named after the command declares its options."""
