"""Many agents, one garden: files stay the truth, and PostgreSQL is where they meet."""
