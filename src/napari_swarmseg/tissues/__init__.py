"""The Tissues dock."""
