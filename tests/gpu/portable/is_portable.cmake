# Fails unless PROGRAM is under 50 MB and needs no library beyond glibc's.
file(SIZE "${PROGRAM}" bytes)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${PROGRAM}" RESOLVED_DEPENDENCIES_VAR needed
  PRE_EXCLUDE_REGEXES "^lib(c|m|dl|pthread|rt)\\.so" "^ld-linux")
if(bytes GREATER 50000000 OR needed)
  message(FATAL_ERROR "${PROGRAM} has ${bytes} bytes, and needs: ${needed}")
endif()
