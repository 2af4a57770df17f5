"""Estimators that recover angles from their noisy differences."""
