# Compiles a small text file into a target, as the function `const char* cudacheck::<name>()`.
function(cudacheck_embed_text target file name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${file}")
  file(READ "${PROJECT_SOURCE_DIR}/${file}" text)
  set(output "${PROJECT_BINARY_DIR}/generated/${name}.cpp")
  file(CONFIGURE OUTPUT "${output}" @ONLY
    CONTENT "namespace cudacheck {\nconst char* @name@() { return R\"text(@text@)text\"; }\n}\n")
  target_sources(${target} PRIVATE "${output}")
endfunction()
