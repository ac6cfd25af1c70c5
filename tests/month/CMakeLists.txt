pagewarm_library(month simulation)
target_compile_definitions(month PRIVATE RECORDINGS="${CMAKE_CURRENT_SOURCE_DIR}/recordings")

add_executable(replay-month main.cpp)
target_link_libraries(replay-month PRIVATE month)
set_target_properties(replay-month PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
