"""Reports: tables, figures and HTML, from a study's results alone."""
