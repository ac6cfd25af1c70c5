pagewarm_test(trace_e2e_test support)
add_dependencies(trace_e2e_test pagewarmd)
target_compile_definitions(trace_e2e_test PRIVATE PAGEWARM_SOURCE="${PROJECT_SOURCE_DIR}")
