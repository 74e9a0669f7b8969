"""Erasing users' words and names: once deleted on Reddit, once old, or on request."""
