"""What was asked: the request, the query's tree, and its words."""
