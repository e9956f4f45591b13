"""The two papers' experiments, and cross-validation as IDyOM does it."""
