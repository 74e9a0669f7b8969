"""Pause, resume and undo, from a terminal or by replying to the bot's modmail."""
