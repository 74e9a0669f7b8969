"""Auditing stored cases again, to try other rules or another model. Changes no decision."""
