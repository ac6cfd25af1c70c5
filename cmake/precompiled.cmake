# With PAGEWARM_PRECOMPILE, the libraries' headers that most units include are compiled once. That saves Clang a
# quarter of a test's compile time, and GCC next to nothing.

if(PAGEWARM_PRECOMPILE)
  # Some libraries ask for this, and a precompiled header has to agree with all its users.
  add_compile_options(-pthread)
endif()

function(pagewarm_precompile name)
  if(PAGEWARM_PRECOMPILE)
    file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
    add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    target_precompile_headers(${name} PRIVATE <algorithm> <chrono> <deque> <filesystem> <future> <map> <random> <ranges>
                              <set> <variant> <nlohmann/json.hpp> <tl/expected.hpp> ${ARGN})
  endif()
endfunction()

function(pagewarm_use_precompiled target headers)
  if(PAGEWARM_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM ${headers})
  endif()
endfunction()

pagewarm_precompile(shared_headers)
