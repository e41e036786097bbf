// Stands for the other tests in a build that has no hiprtc, so that their absence is seen.
#include <gtest/gtest.h>

#include <cstdlib>
#include <string_view>

TEST(hip_stand_in, has_hiprtc) {
#ifdef __x86_64__
  char const* const why = "hiprtc was not found: set JITFORM_HIPRTC_DIR to its folder";
  char const* const ci = std::getenv("CI");
  if (ci && std::string_view{ci} == "true") FAIL() << why;
  GTEST_SKIP() << why;
#else
  GTEST_SKIP() << "hiprtc exists only for x86-64";
#endif
}
