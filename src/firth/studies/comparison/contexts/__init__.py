"""`--measure contexts`: the contexts of a word on each side, in the space of the whole corpus."""
