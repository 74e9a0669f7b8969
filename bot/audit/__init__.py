"""Propose a decision, audit it against the rules, and verify the audit."""
