# Defines Clang::libraries: the shared libclang-cpp and libLLVM of one major version.
#
# Clang's own CMake package insists on every tool and static library of its build, which
# distributions split among many packages. Set ClangLibraries_ROOT to use another installation.
set(major ${ClangLibraries_FIND_VERSION_MAJOR})
find_path(ClangLibraries_INCLUDE_DIR clang/Frontend/CompilerInstance.h
  HINTS /usr/lib/llvm-${major}/include /usr/lib64/llvm${major}/include /usr/lib/llvm${major}/include)
find_path(ClangLibraries_LLVM_INCLUDE_DIR llvm/IR/Module.h
  HINTS "${ClangLibraries_INCLUDE_DIR}" NO_DEFAULT_PATH)
set(folders "${ClangLibraries_INCLUDE_DIR}/../lib" "${ClangLibraries_INCLUDE_DIR}/../lib64")
find_library(ClangLibraries_CLANG clang-cpp HINTS ${folders} NO_DEFAULT_PATH)
find_library(ClangLibraries_LLVM NAMES LLVM-${major} LLVM HINTS ${folders} NO_DEFAULT_PATH)

if(EXISTS "${ClangLibraries_INCLUDE_DIR}/clang/Basic/Version.inc")
  file(STRINGS "${ClangLibraries_INCLUDE_DIR}/clang/Basic/Version.inc" line REGEX "CLANG_VERSION ")
  string(REGEX MATCH "[0-9.]+" ClangLibraries_VERSION "${line}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(ClangLibraries
  REQUIRED_VARS ClangLibraries_CLANG ClangLibraries_LLVM ClangLibraries_INCLUDE_DIR
                ClangLibraries_LLVM_INCLUDE_DIR
  VERSION_VAR ClangLibraries_VERSION)

if(ClangLibraries_FOUND AND NOT TARGET Clang::libraries)
  add_library(Clang::libraries INTERFACE IMPORTED GLOBAL)
  target_include_directories(Clang::libraries INTERFACE "${ClangLibraries_INCLUDE_DIR}")
  target_link_libraries(Clang::libraries INTERFACE "${ClangLibraries_CLANG}" "${ClangLibraries_LLVM}")
endif()
