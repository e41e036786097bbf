# One folder, and one test program, for each part of the library.
add_subdirectory(cache)
add_subdirectory(sql)
add_subdirectory(columns)
add_subdirectory(program)
add_subdirectory(gpu/device_model)
add_subdirectory(gpu/hip_stand_in)
add_subdirectory(gpu/cuda_stand_in)
add_subdirectory(gpu/dispatch)
