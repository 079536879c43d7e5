"""What keeps a process's small pool of PostgreSQL connections usable."""
