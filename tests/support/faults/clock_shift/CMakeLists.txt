# It is loaded before a sanitizer's runtime, so it is never instrumented.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra;-O1" LINK_OPTIONS "")
add_library(clock_shift MODULE clock_shift.cpp)
set_target_properties(clock_shift PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
