# Life inside a host: threads, fork, exit, and memory that runs out.
