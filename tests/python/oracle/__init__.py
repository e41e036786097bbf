"""Tests that hold jitform's types, values and failures to DuckDB's and to exact arithmetic."""
