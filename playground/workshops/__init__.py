"""Lessons that check themselves, and live rooms."""
