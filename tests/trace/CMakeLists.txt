pagewarm_test(trace_test trace support)
target_compile_definitions(trace_test PRIVATE PAGEWARM_SOURCE="${PROJECT_SOURCE_DIR}")
