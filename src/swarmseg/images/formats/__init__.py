"""A module for each format of volume. Each is imported only when such a file is met."""
