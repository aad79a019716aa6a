"""Reading HTML: its metadata, blocks, main content and links."""
