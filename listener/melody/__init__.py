"""Expectation of the next note in one voice."""
