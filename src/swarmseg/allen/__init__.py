"""Sections from the Allen Mouse Brain Atlas."""
