# The program behind tools/race.sh. It is built with the tests, beside slownas, and ctest does not run it.
pagewarm_library(racing bench servers fake_server simdjson::simdjson)
add_executable(race main.cpp)
target_link_libraries(race PRIVATE racing)
set_target_properties(race PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
set_target_properties(racing race PROPERTIES COMPILE_FLAGS -O0)
