# tests/python/saved runs whole programs, and the files in frozen/.
jitform_test(serde SOURCES stored_forms_test.cpp versioning_test.cpp LIBRARIES jitform_serde)
