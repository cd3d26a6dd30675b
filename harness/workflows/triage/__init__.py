"""From a failing file to its window, a small repro and what is known about it: a module for each step."""
