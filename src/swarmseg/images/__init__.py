"""Sections: the image as a value, and how files become one."""
