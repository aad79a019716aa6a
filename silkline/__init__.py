"""Wiring and processes: the command line, the supervisor and the local node."""
