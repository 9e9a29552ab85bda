"""Finds and fetches tools, builds programs, and runs them."""
