"""What the pages about one session are made from."""
