"""The Memory Garden engine."""
