# A toolchain file: builds against glibc 2.17 with conda-forge's compiler, which must be on PATH.
# CUDACHECK_ARCH is x86_64 or aarch64.

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CUDACHECK_ARCH)
set(CMAKE_C_COMPILER ${CUDACHECK_ARCH}-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${CUDACHECK_ARCH}-conda-linux-gnu-g++)
# GCC 13 sees an overflow in fmt 9.1 that is not there.
set(CMAKE_CXX_FLAGS_INIT -Wno-stringop-overflow)
if(NOT CUDACHECK_ARCH STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ${CUDACHECK_ARCH})
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-sysroot OUTPUT_VARIABLE sysroot OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CUDACHECK_ARCH} -L "${sysroot}")
endif()

# Links to Debian's header-only libraries keep the headers of its newer glibc, their neighbours, unseen.
set(cudacheck_cross_root "${CMAKE_BINARY_DIR}/cross-root")
file(MAKE_DIRECTORY "${cudacheck_cross_root}/include")
file(GLOB folders /usr/include/CLI /usr/include/nlohmann /usr/include/toml++ /usr/include/curl /usr/include/*/curl)
foreach(folder IN LISTS folders)
  get_filename_component(name "${folder}" NAME)
  file(CREATE_LINK "${folder}" "${cudacheck_cross_root}/include/${name}" SYMBOLIC)
endforeach()
set(CMAKE_FIND_ROOT_PATH "${cudacheck_cross_root}")
set(CMAKE_INCLUDE_PATH /include)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
