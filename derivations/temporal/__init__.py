"""Study notes on chapter 6 of Avrachenkov and Dreveton, Statistical Analysis of Networks (2022).

The book itself was not available: a "printed" form is one that the notes quote.
"""
