# Finds DLPack's one header, and sets DLPACK_INCLUDE_DIR.
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(DLPack REQUIRED_VARS DLPACK_INCLUDE_DIR)
