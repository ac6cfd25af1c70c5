pagewarm_library(bench client compare library terminal PkgConfig::libcurl Threads::Threads)
pagewarm_program(perf-bench bench)
