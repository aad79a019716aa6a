"""What next? The queue, discovery, admission, budgets and traps."""
