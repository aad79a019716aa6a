"""Text as vectors: the sentence model, and the passages that it reads."""
