# For `cmake -C`. Every build that tools/dev makes has these, so they share compiled objects, and
# the packages hold the code that was tested.
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
# Otherwise ccache preprocesses each file a second time, and keeps nothing that is precompiled.
set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros ccache
    CACHE STRING "")
set(JITFORM_PRECOMPILE ON CACHE BOOL "")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "")
set(JITFORM_WERROR ON CACHE BOOL "")
if("$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(JITFORM_STEP_CACHE "$ENV{HOME}/.cache/jitform-steps" CACHE PATH "")
else()
  set(JITFORM_STEP_CACHE "$ENV{XDG_CACHE_HOME}/jitform-steps" CACHE PATH "")
endif()
