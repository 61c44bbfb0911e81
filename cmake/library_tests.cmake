if(NOT SLUICE_TESTS)
  return()
endif()
target_sources(tests-api-test_library PRIVATE ${api_sources})

# ThreadSanitizer cannot share objects with AddressSanitizer, so the library is compiled once more.
get_target_property(sources core SOURCES)
list(FILTER sources EXCLUDE REGEX "/src/(server|evals|demo|backfill|wiring)/")
add_library(library_under_tsan OBJECT ${sources} ${api_sources})
add_executable(tests-api-threads tests/api/threads.c $<TARGET_OBJECTS:library_under_tsan>)
foreach(target library_under_tsan tests-api-threads)
  target_compile_options(${target} PRIVATE -O0 -fno-sanitize=all -fsanitize=thread)
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:core,INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:core,COMPILE_DEFINITIONS>)
  target_link_libraries(${target} PRIVATE PkgConfig::LINKED loaded_on_demand)
endforeach()
target_link_options(tests-api-threads PRIVATE -fno-sanitize=all -fsanitize=thread)
set_target_properties(library_under_tsan PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set_target_properties(tests-api-threads PROPERTIES OUTPUT_NAME threads
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/tests/api)

# The tests build the example against an installation. This tells the linter how it is compiled.
add_library(library_example OBJECT EXCLUDE_FROM_ALL examples/library/example.c)
target_include_directories(library_example PRIVATE include)
