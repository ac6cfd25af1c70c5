pagewarm_test(watch_test support api)
add_dependencies(watch_test pagewarm pagewarmd)
