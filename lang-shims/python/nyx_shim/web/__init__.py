"""`app` targets: list an application's routes, serve requests, and say what was read."""
