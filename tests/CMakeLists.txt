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

pagewarm_precompile(test_headers <gmock/gmock.h>)
if(PAGEWARM_PRECOMPILE)
  target_link_libraries(test_headers PRIVATE GTest::gmock)
endif()

# A driver only starts the programs or measures them, so it gains nothing from a sanitizer of its own. e2e/doctor is
# not one: it also calls the doctor's checks directly.
set(driver_folders "^(e2e/.*|month.*|race.*|soak.*|support/faults.*|trace/benchmark)$")
add_custom_target(drivers)

# Every folder below that has a CMakeLists.txt is one test program.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(FILTER lists EXCLUDE REGEX "/node_modules/")
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  if(NOT folder MATCHES ${driver_folders} OR folder STREQUAL "e2e/doctor")
    add_subdirectory(${folder})
  elseif(PAGEWARM_DRIVERS)
    string(APPEND borrowed " ${folder}")
  else()
    add_subdirectory(${folder})
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    add_dependencies(drivers ${targets})
  endif()
endforeach()

if(PAGEWARM_DRIVERS)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/borrowed_drivers.cmake.in borrowed_drivers.cmake @ONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/borrowed_drivers.cmake)
endif()
