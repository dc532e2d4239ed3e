"""The folder on disk: scanning, watching, the ledger and the one write path."""
