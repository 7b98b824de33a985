"""Parallel text: reading, cleaning, splitting and reporting."""
