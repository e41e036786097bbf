// A host may round upwards, flush subnormals to zero, or trap on a NaN. Kernels and the compiler
// need none of that: they would give other values, or trap on what lies under a null.
#pragma once

#include <cfenv>
#include <cstdint>

namespace jitform {

/// While it lives, this thread has the floating-point mode that a process starts with.
class default_float_mode {
 public:
  default_float_mode() noexcept : is_changed_{!is_default()} {
    if (!is_changed_) [[likely]]
      return;
    fegetmode(&hosts_);
    fesetmode(FE_DFL_MODE);
  }
  default_float_mode(default_float_mode const&) = delete;
  default_float_mode& operator=(default_float_mode const&) = delete;
  ~default_float_mode() {
    if (is_changed_) [[unlikely]]
      fesetmode(&hosts_);
  }

 private:
  static bool is_default() noexcept {
#ifdef __x86_64__
    constexpr unsigned raised_flags = 0x3F;
    return (__builtin_ia32_stmxcsr() & ~raised_flags) == 0x1F80;
#else
    std::uint64_t control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    return control == 0;
#endif
  }

  bool is_changed_;
  femode_t hosts_;
};

}  // namespace jitform
