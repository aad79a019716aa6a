"""What the operator does to sites."""
