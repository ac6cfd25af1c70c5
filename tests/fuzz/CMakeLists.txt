set(fuzzed library trace_reader proxy nlohmann_json::nlohmann_json)

pagewarm_test(fuzz_test ${fuzzed} support)
target_compile_definitions(fuzz_test PRIVATE FUZZ_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")

# tools/fuzz.sh builds and runs this.
if(PAGEWARM_SANITIZE MATCHES "fuzzer")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  add_executable(fuzzer ${sources} ../support/fake_storage.cpp)
  target_link_libraries(fuzzer PRIVATE ${fuzzed})
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
endif()
