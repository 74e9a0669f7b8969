"""The weekly report: its figures, its three forms, and when it is sent."""
