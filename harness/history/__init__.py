"""From builds to commits: the git histories behind them, their pins, and the suspects in a range."""
