pagewarm_test(unions_test support api)
add_dependencies(unions_test pagewarm pagewarmd)
