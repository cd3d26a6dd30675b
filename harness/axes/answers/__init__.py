"""Words what a search found on an axis: each edge as a change, and the whole as a conclusion and a header."""
