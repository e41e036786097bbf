jitform_module(backend
  SOURCES
    backend.cpp library_identity.cpp runtime_files.cpp
    cpu/cpu_backend.cpp cpu/disassemble.cpp cpu/frontend.cpp cpu/linker.cpp cpu/machine.cpp
    cpu/optimizer.cpp cpu/settle_nans.cpp
  USES host runtime threads types)
target_link_libraries(jitform_backend PRIVATE Clang::libraries)
# These only call into LLVM, and optimising its headers doubles the time that they take to build.
set_source_files_properties(cpu/frontend.cpp cpu/linker.cpp cpu/optimizer.cpp cpu/settle_nans.cpp
  PROPERTIES COMPILE_OPTIONS -O1)
include(gpu/sources.cmake)
