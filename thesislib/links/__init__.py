"""Estimators that predict the sign and the direction of links."""
