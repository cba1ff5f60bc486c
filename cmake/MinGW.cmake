# A toolchain file: builds cudacheck.exe on Debian with MinGW-w64, and runs its tests under Wine.

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
# Unoptimised tests have more sections than an ordinary object file holds.
set(CMAKE_CXX_FLAGS_INIT -Wa,-mbig-obj)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_MODULE_LINKER_FLAGS_INIT -static)

# Debian's header-only libraries serve any system. Links to them keep glibc's headers, their neighbours, unseen.
set(cudacheck_cross_root "${CMAKE_BINARY_DIR}/cross-root")
file(MAKE_DIRECTORY "${cudacheck_cross_root}/include")
foreach(folder CLI nlohmann toml++)
  file(CREATE_LINK "/usr/include/${folder}" "${cudacheck_cross_root}/include/${folder}" SYMBOLIC)
endforeach()
set(CMAKE_FIND_ROOT_PATH "${cudacheck_cross_root}" /usr/x86_64-w64-mingw32)
set(CMAKE_INCLUDE_PATH /include)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

set(CUDACHECK_GOOGLETEST_SOURCE /usr/src/googletest CACHE PATH "GoogleTest's source, to build it from")
