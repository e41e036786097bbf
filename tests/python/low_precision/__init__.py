"""Narrow floats, powers of two, and arrays of any rank."""
