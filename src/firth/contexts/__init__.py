"""Context vectors: a word is described by the vectors of the words around its uses, with no training for a slice."""
