jitform_test(cache
  SOURCES scene.cpp store_test.cpp
  LIBRARIES jitform_cache)
