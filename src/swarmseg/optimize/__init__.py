"""Optimizers. They know nothing of images."""
