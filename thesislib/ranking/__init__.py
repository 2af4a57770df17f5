"""Estimators that rank items from pairwise comparisons."""
