pkg_check_modules(fuse3 REQUIRED IMPORTED_TARGET fuse3)

# Scenery, not code under test: it is never instrumented.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra;-O1" LINK_OPTIONS "")
add_executable(slownas disks.cpp main.cpp)
target_include_directories(slownas PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(slownas PRIVATE PkgConfig::fuse3 Threads::Threads)
set_target_properties(slownas PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
