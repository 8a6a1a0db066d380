"""Relations: word pairs, and the analogy questions that they give."""
