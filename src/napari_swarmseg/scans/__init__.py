"""What the Colony, Nodules and Tissues docks share."""
