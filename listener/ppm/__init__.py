"""Variable-order Markov prediction over multiple viewpoints, by IDyOM's rules."""
