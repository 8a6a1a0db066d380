"""What the commands do, for Python and the CLI alike."""
