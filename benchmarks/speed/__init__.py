"""Time and memory against the other libraries, side by side."""

# Each is a module with a function `measure`. The most important come first.
SECTIONS = ["sweeps", "race", "threads", "command", "transform", "memory", "features", "growth"]
