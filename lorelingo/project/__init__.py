"""A translator's work, stored: units, their states and history, and the glossary. `fill` is one view of it."""
