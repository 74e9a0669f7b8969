"""Act, or leave a trace. Every write to Reddit goes through the outbox here."""
