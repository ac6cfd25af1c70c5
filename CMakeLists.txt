cmake_minimum_required(VERSION 3.25)
project(pagewarm VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Makes video, audiobooks and comics on a NAS start at once while the disks sleep")

option(PAGEWARM_TESTS "Build the tests" OFF)
option(PAGEWARM_WERROR "Treat compiler warnings as errors" OFF)
option(PAGEWARM_PRECOMPILE "Precompile the headers that most units include. Needs Clang" OFF)
set(PAGEWARM_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")
set(PAGEWARM_DRIVERS "" CACHE PATH "Another build, whose end-to-end tests are to run this one's programs")

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/sanitizers.cmake)
include(cmake/precompiled.cmake)
include(cmake/include_order.cmake)
include(cmake/targets.cmake)

# A folder includes only folders above it in this list. The build refuses anything else.
set(folders
    base
    trace
    trace/reader
    trace/verdict
    readahead/naming
    readahead/storage
    readahead/formats
    readahead/rehearse
    readahead/library
    readahead/schedule
    readahead/follow
    readahead/deck
    readahead/engine
    daemon/api
    daemon/loop
    daemon/web
    daemon/http
    daemon/data
    daemon/signin
    daemon/scan
    daemon/servers
    daemon/warm
    daemon/progress
    daemon/watch
    daemon/serve
    daemon/proxy
    daemon/profiler
    daemon/monitor
    daemon
    tools/terminal
    tools/client
    tools/compare
    tools/report
    tools/bench
    tools/cli)
pagewarm_include_order(${folders})
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()

include(cmake/package.cmake)

if(PAGEWARM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
