"""Notes from sound: spectra, a network that all pitches share, and the picking of notes from what it says."""
