pagewarm_test(order_test plan nlohmann_json::nlohmann_json ${RAPIDCHECK_LIBRARY})
target_compile_definitions(order_test PRIVATE ORDER_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
