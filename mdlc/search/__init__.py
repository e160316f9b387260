"""Looking for the shortest grammar."""
