pagewarm_test(report_test report trace support)
add_dependencies(report_test perf-report)
target_compile_definitions(report_test PRIVATE REPORT_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
