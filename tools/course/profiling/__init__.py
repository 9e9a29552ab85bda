"""Counts and predicted times, from the emulator."""
