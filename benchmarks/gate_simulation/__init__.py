"""Seeded histories, put through the gate: python -m benchmarks.gate_simulation."""
