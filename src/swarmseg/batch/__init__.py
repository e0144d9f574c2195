"""Run one job over many items, on this computer's cores or on a cluster."""
