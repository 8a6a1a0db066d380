"""`firth associate`: how close are these words, and how does that move over time or between groups?"""
