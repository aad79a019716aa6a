"""The three ways to start a crawl."""
