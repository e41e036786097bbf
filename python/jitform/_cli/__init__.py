"""`jitform run`, which streams files through a program. It is not part of the package's API."""
