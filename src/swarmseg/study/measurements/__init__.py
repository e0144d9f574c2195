"""A study's measurements: their settings, a person's edits, the stored results and the tables."""
