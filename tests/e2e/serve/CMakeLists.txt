pagewarm_test(serve_test support)
add_dependencies(serve_test pagewarmd)
