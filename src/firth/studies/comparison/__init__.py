"""The comparison study: did this word differ between two parts of my corpus, or is it noise?"""
