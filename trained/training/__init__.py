"""Making models: examples recorded from the live code, the torch networks, and each shipped model's recipe."""
