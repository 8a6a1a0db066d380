"""Blocks of text, tables and figures, and their HTML, LaTeX and CSV. It knows no study by name."""
