"""Fitting the stability score to what moderators decided."""
