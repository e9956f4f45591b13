"""Expectation of harmony: a Jordan net on each beat, and counting models on each change of chord."""
