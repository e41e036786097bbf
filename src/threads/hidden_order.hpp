// Tells ThreadSanitizer of an order that oneTBB keeps inside its library, where it cannot see.
#pragma once

#ifdef JITFORM_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace jitform {

/// All that a thread did before `precede` comes before what another does after `follow`.
struct hidden_order {
#ifdef JITFORM_THREAD_SANITIZER
  void precede() { __tsan_release(this); }
  void follow() { __tsan_acquire(this); }
#else
  void precede() {}
  void follow() {}
#endif
};

}  // namespace jitform
