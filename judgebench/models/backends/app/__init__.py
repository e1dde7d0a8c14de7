"""What the back ends for a user's own app share."""
