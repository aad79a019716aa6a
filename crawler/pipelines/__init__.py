"""What stands between a response and the index."""
