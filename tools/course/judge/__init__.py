"""Checks one answer to an exercise."""
