"""Calls to an OpenAI-compatible server: paced, capped, and paid for once."""
