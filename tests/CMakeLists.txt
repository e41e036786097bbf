# One folder, and one test program, for each part of the library.
