"""The Great Library Heist of "A Flexible Topic Model" (Ascari and Giampino)."""
