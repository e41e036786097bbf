jitform_module(threads
  SOURCES fork_guard.cpp large_stack.cpp workers.cpp
  USES types
  LIBRARIES TBB::tbb Threads::Threads)
