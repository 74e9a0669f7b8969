"""The path from an arrival to a gated decision, shared by the bot, replay and the HTTP API."""
