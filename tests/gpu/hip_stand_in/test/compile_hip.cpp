// compile_hip FILE OPTION... writes a code object to standard output.
// It is a program of its own because hiprtc's LLVM and the runtime's cannot share a process.
#include <fstream>
#include <iostream>
#include <sstream>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int hiprtcCreateProgram(void**, char const*, char const*, int, char const**, char const**);
int hiprtcCompileProgram(void*, int, char**);
int hiprtcGetProgramLogSize(void*, std::size_t*);
int hiprtcGetProgramLog(void*, char*);
int hiprtcGetCodeSize(void*, std::size_t*);
int hiprtcGetCode(void*, char*);
int hiprtcDestroyProgram(void**);
}
// NOLINTEND(readability-identifier-naming)

int main(int count, char** arguments) {
  if (count < 2) return 2;
  std::ostringstream source;
  source << std::ifstream{arguments[1]}.rdbuf();
  void* program = nullptr;
  if (hiprtcCreateProgram(&program, source.str().c_str(), "test.hip", 0, nullptr, nullptr))
    return 1;
  bool const failed = hiprtcCompileProgram(program, count - 2, arguments + 2);
  std::size_t size = 0;
  (failed ? hiprtcGetProgramLogSize : hiprtcGetCodeSize)(program, &size);
  std::string output(size, '\0');
  (failed ? hiprtcGetProgramLog : hiprtcGetCode)(program, output.data());
  (failed ? std::cerr : std::cout) << output;
  hiprtcDestroyProgram(&program);
  return failed;
}
