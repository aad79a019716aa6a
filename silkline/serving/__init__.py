"""A web worker that no client can keep waiting: an event loop does all the I/O, and threads run the app."""
