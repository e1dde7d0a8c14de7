"""What every back end that makes concurrent calls shares: workers, retries, and errors with no secret in them."""
