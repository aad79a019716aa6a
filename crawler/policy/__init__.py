"""The crawl's decisions, as functions of their arguments. No I/O, and the clock is passed in."""
