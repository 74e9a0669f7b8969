"""A team's history as files: its decisions and traces, and a log that can be replayed."""
