"""Reads runs: the story that their events tell."""
