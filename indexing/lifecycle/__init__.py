"""A page's life. The only code that sets a URL's status, or stores or removes a page."""
