pagewarm_test(proxy_e2e_test http support)
add_dependencies(proxy_e2e_test pagewarmd perf-report)
