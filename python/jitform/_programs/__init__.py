"""Building programs and running them, and what they all share in a process."""
