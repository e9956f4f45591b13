"""Cues and right answers for each hearing network, recorded from the live hearing code."""
