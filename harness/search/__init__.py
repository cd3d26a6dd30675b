"""Pure: what counts as the bug, and which position of a line to run next. `bisection.Search` is the way in."""
