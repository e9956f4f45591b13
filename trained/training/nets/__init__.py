"""The torch twins of the live networks, and their training. Importing any module here needs the `train` extra."""
