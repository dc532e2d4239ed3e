"""Novelty, weight, resonance, decay and echoes, as pure functions."""
