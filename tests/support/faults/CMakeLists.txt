pagewarm_library(faults support)
target_compile_options(faults PRIVATE -O0)
add_dependencies(faults clock_shift pagewarmd)
