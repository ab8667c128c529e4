"""Whether the nonparametric models find the number of topics, wherever they start."""
