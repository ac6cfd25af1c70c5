pagewarm_test(live_test support)
add_dependencies(live_test pagewarmd pagewarm)
target_compile_definitions(live_test PRIVATE PAGEWARM_SOURCE="${PROJECT_SOURCE_DIR}")
