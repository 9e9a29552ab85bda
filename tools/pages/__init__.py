"""Fills in the generated blocks of the lessons' pages and of docs/."""
