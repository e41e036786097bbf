"""Reads CSV as people save it. pyarrow parses; this settles what its reader must be told."""
