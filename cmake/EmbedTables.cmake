# Compiles data/*.json into the program. Run as a script, it writes the source file that holds them.

if(CMAKE_SCRIPT_MODE_FILE)
  file(GLOB tables "${DATA}/*.json")
  set(arrays "")
  set(entries "")
  foreach(table IN LISTS tables)
    get_filename_component(name "${table}" NAME)
    string(MAKE_C_IDENTIFIER "${name}" symbol)
    file(READ "${table}" hex HEX)
    # Bytes rather than a string literal, whose length MSVC limits.
    string(REGEX REPLACE "(................................................................)" "\\1\n" hex "${hex}")
    string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
    string(APPEND arrays "const unsigned char ${symbol}[] = {\n${bytes}};\n")
    string(APPEND entries "{\"${name}\", {reinterpret_cast<const char*>(${symbol}), sizeof ${symbol}}},\n")
  endforeach()
  file(WRITE "${OUTPUT}" "#include \"tables/embedded.hpp\"\nnamespace cudacheck {\nnamespace {\n${arrays}}\n"
    "std::vector<EmbeddedFile> embedded_files() { return {\n${entries}}; }\n}\n")
  return()
endif()

function(cudacheck_embed_tables target)
  file(GLOB tables CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/data/*.json")
  set(output "${PROJECT_BINARY_DIR}/generated/embedded.cpp")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DDATA=${PROJECT_SOURCE_DIR}/data" "-DOUTPUT=${output}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${tables} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    COMMENT "Embedding the tables" VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()
