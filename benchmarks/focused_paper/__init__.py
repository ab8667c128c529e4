"""The experiments of "Focused Topic Models" (Williamson, Wang, Heller and Blei)."""
