"""Copies of the course for students and for Gradescope, with no answer in them."""
