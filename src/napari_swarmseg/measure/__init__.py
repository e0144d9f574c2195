"""The Measure dock: subfields, their numbers, and gene clusters."""
