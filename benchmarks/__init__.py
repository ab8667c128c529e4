"""Comparisons with other libraries and with the papers; see README.md in this folder."""
