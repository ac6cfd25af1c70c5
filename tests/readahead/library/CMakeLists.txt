pagewarm_test(library_test library support)
target_compile_definitions(library_test PRIVATE LAYOUT_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
