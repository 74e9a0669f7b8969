"""Following the queue, the log and the rules of each community."""
