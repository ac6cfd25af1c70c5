pagewarm_test(bench_e2e_test support)
add_dependencies(bench_e2e_test pagewarm pagewarmd perf-bench)
