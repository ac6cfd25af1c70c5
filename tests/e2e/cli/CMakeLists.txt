pagewarm_test(cli_e2e_test support)
add_dependencies(cli_e2e_test pagewarm pagewarmd)
