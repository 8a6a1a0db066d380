"""The reliability study: would I see the same neighbours if I ran it again?"""
