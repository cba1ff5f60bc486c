# How the project's own code is compiled and linked.

add_library(cudacheck_options INTERFACE)
target_include_directories(cudacheck_options INTERFACE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
if(MSVC)
  target_compile_options(cudacheck_options INTERFACE /W4 /utf-8 /permissive- $<$<BOOL:${CUDACHECK_WERROR}>:/WX>)
else()
  target_compile_options(cudacheck_options INTERFACE
    -Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections
    # When GCC optimises for size, it takes an empty std::optional for uninitialised.
    "$<$<CXX_COMPILER_ID:GNU>:-Wshadow=local;-Wno-maybe-uninitialized>"
    $<$<BOOL:${CUDACHECK_WERROR}>:-Werror>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # It takes a reference into a JSON document for one into the temporary view that gave it.
  target_compile_options(cudacheck_options INTERFACE -Wno-dangling-reference)
endif()
if(WIN32)
  # Windows 10 and later.
  target_compile_definitions(cudacheck_options INTERFACE NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00)
endif()

# Lists the C++ files below some folders, leaving out the other system's half of each pair.
function(cudacheck_sources result)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_posix(_test)?\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "_windows(_test)?\\.cpp$")
  endif()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Compiles source files with one precompiled header. The default build type optimises them as given.
function(cudacheck_objects target optimisation)
  add_library(${target} OBJECT ${ARGN})
  target_link_libraries(${target} PRIVATE cudacheck_options cudacheck::curl cudacheck::cli11)
  target_precompile_headers(${target} PRIVATE "${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp")
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE $<$<CONFIG:MinSizeRel>:${optimisation}>)
  endif()
  target_sources(cudacheck_library PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# Moves those files from the list `sources` to `result` that include a header.
function(cudacheck_take_includers result sources header)
  foreach(source IN LISTS ${sources})
    file(STRINGS "${source}" lines REGEX "^#include \"${header}\"")
    if(lines)
      list(APPEND taken "${source}")
    endif()
  endforeach()
  list(REMOVE_ITEM ${sources} ${taken})
  set(${sources} ${${sources}} PARENT_SCOPE)
  set(${result} ${taken} PARENT_SCOPE)
endfunction()

# The program must start where the system's C++ runtime is missing, too old or shadowed.
function(cudacheck_link_standalone target)
  if(MINGW)
    target_link_options(${target} PRIVATE -static -Wl,--gc-sections)
  # A sanitizer must export its allocator and hooks, which --exclude-libs would hide.
  elseif(NOT MSVC AND NOT CUDACHECK_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc -Wl,--gc-sections
      -Wl,--exclude-libs,ALL)
  endif()
endfunction()
