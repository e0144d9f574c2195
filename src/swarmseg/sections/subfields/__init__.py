"""From centre lines to the outlines of the subfields."""
