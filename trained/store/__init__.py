"""The model store: the file format, and listeners and checkpoints by name."""
