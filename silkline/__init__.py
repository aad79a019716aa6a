"""Wiring and processes: the command line, the scheduler and the local node."""
