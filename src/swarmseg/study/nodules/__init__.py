"""Lung nodules on disk: results, reviews, scores and training."""
