add_executable(trace_benchmark trace_benchmark.cpp)
target_link_libraries(trace_benchmark PRIVATE trace benchmark::benchmark_main)
set_target_properties(trace_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
