"""From a section to the centre lines of its hippocampus."""
