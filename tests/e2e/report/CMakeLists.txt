pagewarm_test(report_e2e_test support)
add_dependencies(report_e2e_test pagewarm pagewarmd perf-report)
