"""The edges: MIDI, OSC, websockets, music files and the service."""
