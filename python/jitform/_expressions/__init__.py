"""What a program computes: typed expressions, and the functions that make them."""
