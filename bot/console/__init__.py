"""The web console: server-rendered pages for the mod team."""
