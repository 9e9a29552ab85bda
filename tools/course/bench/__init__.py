"""Reads and draws what the benchmark measured."""
