"""Views: experiments on a corpus that never copy it."""
