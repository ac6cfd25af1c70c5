pagewarm_test(progress_test progress support)
target_compile_definitions(progress_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
