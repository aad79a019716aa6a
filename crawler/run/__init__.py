"""One crawl: its context, its end, its report and its progress."""
