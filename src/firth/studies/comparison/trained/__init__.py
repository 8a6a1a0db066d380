"""`--measure vectors`: a model for each side of each grouping."""
