// A libhiprtc that stands in front of the real one, and adds the bitcode to each code object.
// Whether a program compiles, its log and its machine code are all the real compiler's.
#include "code_object.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int success = 0;
constexpr int invalid_input = 3;
constexpr int invalid_program = 4;
constexpr int compilation_failed = 6;

/// A program can be compiled only once, so there are two of the real compiler's.
struct program {
  void* for_code = nullptr;
  void* for_bitcode = nullptr;
  std::string image;
};

template <class Result = int, class... Arguments>
Result real(char const* name, Arguments... arguments) {
  static void* const library = dlopen(JITFORM_REAL_HIPRTC, RTLD_NOW | RTLD_LOCAL);
  void* const function = library ? dlsym(library, name) : nullptr;
  if (!function) {
    std::fprintf(stderr, "HIP stand-in: the real hiprtc is unusable: %s\n", dlerror());
    std::abort();
  }
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

std::string output(void* compiled, char const* get_size, char const* get) {
  std::size_t size = 0;
  if (real(get_size, compiled, &size) != success) return {};
  std::string bytes(size, '\0');
  return real(get, compiled, bytes.data()) == success ? bytes : std::string{};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

int hiprtcVersion(int* major, int* minor) { return real(__func__, major, minor); }

char const* hiprtcGetErrorString(int result) { return real<char const*>(__func__, result); }

int hiprtcCreateProgram(program** made, char const* source, char const* name, int count,
                        char const** headers, char const** names) {
  if (!made) return invalid_program;
  program both;
  for (void** const each : {&both.for_code, &both.for_bitcode}) {
    if (int const result = real(__func__, each, source, name, count, headers, names)) return result;
  }
  *made = new program{both};
  return success;
}

int hiprtcDestroyProgram(program** both) {
  if (!both || !*both) return invalid_input;
  real(__func__, &(*both)->for_bitcode);
  int const result = real(__func__, &(*both)->for_code);
  delete *both;
  return result;
}

int hiprtcAddNameExpression(program* both, char const* expression) {
  real(__func__, both->for_bitcode, expression);
  return real(__func__, both->for_code, expression);
}

int hiprtcCompileProgram(program* both, int count, char const** options) {
  if (int const result = real(__func__, both->for_code, count, options)) return result;
  std::vector<char const*> relocatable(options, options + count);
  relocatable.push_back("-fgpu-rdc");
  if (int const result = real(__func__, both->for_bitcode, count + 1, relocatable.data()))
    return result;
  std::string const code = output(both->for_code, "hiprtcGetCodeSize", "hiprtcGetCode");
  std::string const bitcode = output(both->for_bitcode, "hiprtcGetBitcodeSize", "hiprtcGetBitcode");
  if (code.empty() || bitcode.empty()) return compilation_failed;
  both->image = jitform::hip_stand_in::with_bitcode(code, bitcode);
  return success;
}

int hiprtcGetLoweredName(program* both, char const* expression, char const** lowered) {
  return real(__func__, both->for_code, expression, lowered);
}

int hiprtcGetProgramLogSize(program* both, std::size_t* size) {
  return real(__func__, both->for_code, size);
}

int hiprtcGetProgramLog(program* both, char* log) { return real(__func__, both->for_code, log); }

int hiprtcGetCodeSize(program* both, std::size_t* size) {
  if (!size) return invalid_input;
  *size = both->image.size();
  return success;
}

int hiprtcGetCode(program* both, char* code) {
  if (!code) return invalid_input;
  both->image.copy(code, both->image.size());
  return success;
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
