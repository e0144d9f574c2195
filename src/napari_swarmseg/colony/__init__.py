"""The Colony dock and its parts."""
