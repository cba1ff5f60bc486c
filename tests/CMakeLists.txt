include(GoogleTest)

cudacheck_sources(support_sources "${CMAKE_CURRENT_SOURCE_DIR}/support")
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC GTest::gmock GTest::gtest_main cudacheck_library)
set_source_files_properties(support/program.cpp PROPERTIES COMPILE_DEFINITIONS
  "CUDACHECK_BINARY_DIR=\"${PROJECT_BINARY_DIR}\";CUDACHECK_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
if(NOT MSVC)
  # Optimising the tests only slows their build.
  target_compile_options(test_support PUBLIC -O0)
endif()
target_precompile_headers(test_support PRIVATE "${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp" <gmock/gmock.h>)

# tests/<name> becomes the program <name>_tests. All but e2e, which drives the built program, mirror src/.
foreach(name core model tables host binary snapshot detector matrix installer shell update app report e2e)
  cudacheck_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}/${name}")
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_support)
  target_precompile_headers(${name}_tests REUSE_FROM test_support)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endforeach()
add_dependencies(e2e_tests cudacheck)

if(WIN32)
  add_executable(fake_tool windows_fakes/tool.cpp)
  target_link_options(fake_tool PRIVATE $<$<BOOL:${MINGW}>:-municode>)
  add_library(fake_nvcuda MODULE windows_fakes/nvcuda.cpp)
  set_target_properties(fake_nvcuda PROPERTIES PREFIX "")
  add_dependencies(test_support fake_tool fake_nvcuda)
else()
  add_library(fake_driver MODULE fakes/fake_driver.cpp)
  target_link_libraries(fake_driver PRIVATE cudacheck_options)
  if(CUDACHECK_SANITIZE)
    # It declares NVML's structures as plain bytes, which UBSan would hold against the caller's own names for them.
    target_compile_options(fake_driver PRIVATE -fno-sanitize=function)
  endif()
  add_library(dead_mount MODULE fakes/dead_mount.cpp)
  # It runs before a sanitizer has started.
  target_compile_options(dead_mount PRIVATE -fno-sanitize=all)
  target_link_libraries(dead_mount PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(e2e_tests fake_driver dead_mount)

  # These run the program with real pip, uv and tar. Each class is one test, since it sets pip up once.
  foreach(class replace.Pip replace.Uv replace.UvProject logins.Logins folders.Archives folders.Output projects.Projects
      modules.Lmod modules.EnvironmentModules action.Action)
    add_test(NAME RealTools.${class} COMMAND python3 -B -m unittest test_${class}
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/real_tools")
    set_tests_properties(RealTools.${class} PROPERTIES
      ENVIRONMENT "CUDACHECK=$<TARGET_FILE:cudacheck>;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/lab" TIMEOUT 1800 COST 100)
  endforeach()
  # The lab's scenarios that need no network.
  foreach(group pip uv variables interruptions afterwards)
    add_test(NAME Lab.${group} COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/lab/run.py" $<TARGET_FILE:cudacheck> ${group})
    set_tests_properties(Lab.${group} PROPERTIES ENVIRONMENT "LAB_DRIVER=$<TARGET_FILE:fake_driver>" TIMEOUT 1800 COST 100)
  endforeach()
endif()
