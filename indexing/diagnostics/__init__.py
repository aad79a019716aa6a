"""For the operator, and unfiltered: why, explain, status and eval."""
