"""Word vectors, and the files that hold them."""
