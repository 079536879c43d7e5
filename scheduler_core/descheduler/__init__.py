"""The descheduler, v0.34: a pass, its evictor, and a plugin for each strategy."""
