"""What every back end that calls a server shares: retries, a limit on a reply's size, and errors with no secret."""
