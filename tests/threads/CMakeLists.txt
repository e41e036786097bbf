jitform_test(threads SOURCES workers_test.cpp LIBRARIES jitform_threads)
