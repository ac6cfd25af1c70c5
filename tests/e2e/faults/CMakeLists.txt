pagewarm_test(faults_test faults api)
add_dependencies(faults_test perf-report)
