pagewarm_test(deploy_test support)
add_dependencies(deploy_test pagewarmd)
target_compile_definitions(deploy_test PRIVATE PAGEWARM_SOURCE="${PROJECT_SOURCE_DIR}")
