"""What `verify` adds to a call, so that it gets to the lines that it is asked about."""
