pagewarm_test(bench_test bench)
target_compile_definitions(bench_test PRIVATE BENCH_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
