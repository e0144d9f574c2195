"""Sections and volumes: the image as a value, and how files become one."""
