"""Other libraries' data and Python's values as Arrow data, and results in the kind that came."""
