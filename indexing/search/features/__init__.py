"""What is built on search: suggestions, topics, the directory, pins, peers and cached copies."""
