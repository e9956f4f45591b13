"""What people touch: the command line, the page and a Python client."""
