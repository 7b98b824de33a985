"""Compares systems on a test set, and says when the scores should not be trusted."""
