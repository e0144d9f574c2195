"""Lung nodule detection in chest CT, with the colonies of `swarmseg.colony`."""
