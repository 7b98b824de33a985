"""Glossaries: their entries, files, matching, checking and mining."""
