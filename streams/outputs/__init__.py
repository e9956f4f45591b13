"""Signals and triggers, scaled and smoothed, to stage lights, lamps, synths and patches."""
