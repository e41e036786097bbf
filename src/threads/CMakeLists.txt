jitform_module(threads
  SOURCES exit_guard.cpp fork_guard.cpp headroom.cpp large_stack.cpp workers.cpp
  USES types
  LIBRARIES TBB::tbb Threads::Threads)

# ThreadSanitizer would take oneTBB's inline halves for races. It still checks all the work.
if(JITFORM_SANITIZER STREQUAL thread)
  set_source_files_properties(workers.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS JITFORM_THREAD_SANITIZER)
endif()
