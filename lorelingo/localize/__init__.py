"""Fills in the translations that a game's files lack."""
