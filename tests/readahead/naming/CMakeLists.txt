pagewarm_test(naming_test naming nlohmann_json::nlohmann_json ${RAPIDCHECK_LIBRARY})
target_compile_definitions(naming_test PRIVATE ORDER_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
