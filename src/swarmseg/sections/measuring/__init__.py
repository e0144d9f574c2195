"""From the outlines of the subfields to numbers."""
