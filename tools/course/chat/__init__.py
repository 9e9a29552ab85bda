"""Runs a real language model on the lessons' kernels."""
