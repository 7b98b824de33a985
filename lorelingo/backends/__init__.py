"""Whatever translates, as the translator sees it: text in, text out."""
