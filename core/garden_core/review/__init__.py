"""Contradictions, duplicates and stale memories, and their resolutions."""
