"""What the methods that start from co-occurrence counts share."""
