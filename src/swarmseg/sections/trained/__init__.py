"""Fit an atlas that a user has trained, by either method."""
