# Built with the tests, and run by tools/soak.sh.
pagewarm_library(soaking api faults)
add_executable(soak main.cpp)
target_link_libraries(soak PRIVATE soaking)
target_compile_options(soaking PUBLIC -O0)
set_target_properties(soak PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
