find_package(GTest CONFIG REQUIRED)
find_package(benchmark REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
include(GoogleTest)

# Links the tests several times as fast as the default linker, which the programs keep.
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold PAGEWARM_HAS_MOLD)
if(PAGEWARM_HAS_MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# Saves Clang a quarter of a test's compile time. GCC gains next to nothing.
if(PAGEWARM_PRECOMPILE)
  # Some libraries ask for -pthread, and a precompiled header has to agree with all its users.
  add_compile_options(-pthread)
  file(CONFIGURE OUTPUT test_headers.cpp CONTENT "")
  add_library(test_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/test_headers.cpp)
  target_compile_options(test_headers PRIVATE -O0)
  target_link_libraries(test_headers PRIVATE GTest::gmock nlohmann_json::nlohmann_json)
  target_precompile_headers(test_headers PRIVATE
    <algorithm> <chrono> <filesystem> <future> <random> <ranges> <gmock/gmock.h> <nlohmann/json.hpp> <tl/expected.hpp>)
endif()

# Every folder below that has a CMakeLists.txt is one test program.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER lists EXCLUDE REGEX "/node_modules/")
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
