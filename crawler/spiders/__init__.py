"""The three ways to start a pass."""
