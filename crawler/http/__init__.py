"""How is it fetched? The handler, redirects, pace, robots.txt, signing in and the browser."""
