"""The Nodules dock."""
