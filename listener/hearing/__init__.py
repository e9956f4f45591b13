"""From key presses to voices, beats, key, chords and silences. Done once, for all listeners."""
