"""Time and memory against the other libraries, side by side."""
