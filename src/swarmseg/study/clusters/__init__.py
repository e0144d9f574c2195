"""Genes, grouped by the pattern of their expression in the subfields."""
