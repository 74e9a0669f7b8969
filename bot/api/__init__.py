"""The HTTP API: the pipeline and the gate, for callers that bring their own items."""
