"""Interceptors written in Python, and their connection to the library."""
