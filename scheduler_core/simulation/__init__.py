"""Wires one cluster together, and plays a scenario's steps on it."""
