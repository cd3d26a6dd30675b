"""A bisection as Markdown to paste into an upstream tracker: one screen, with all else folded below it.

document.py lays it out, from the files (files.py), what they do (failure.py), and where that began (window.py).
"""
