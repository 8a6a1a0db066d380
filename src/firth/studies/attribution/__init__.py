"""`firth attribute`: which documents made a result what it is?"""
