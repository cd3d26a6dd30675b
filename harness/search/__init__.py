"""Pure bisection: choose the next build, record an observation, conclude."""
