"""Data and streams on a GPU."""
