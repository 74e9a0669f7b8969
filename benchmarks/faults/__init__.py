"""The real bot in `enforce`, among failures, kills and busy moderators. See docs/faults.md."""
