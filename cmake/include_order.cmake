# Refuses an include against the order of folders. A folder that is not in the list counts as the nearest one that
# holds it. This file is also the script that the build runs: it only reads text, and takes a moment.

# Adds the target include_order, for the project's folders in the order given.
function(pagewarm_include_order)
  string(JOIN "," folders ${ARGN})
  add_custom_target(include_order
    COMMAND ${CMAKE_COMMAND} -Dtop=${PROJECT_SOURCE_DIR} -Dfolders=${folders} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Checking the order of includes" VERBATIM)
endfunction()

if(NOT CMAKE_SCRIPT_MODE_FILE)
  return()
endif()
cmake_policy(VERSION 3.25)
string(REPLACE "," ";" folders ${folders})

# Its folder's place in the list, or -1.
function(rank_of path result)
  set(rank -1)
  while(rank EQUAL -1 AND path MATCHES "^(.+)/")
    set(path ${CMAKE_MATCH_1})
    list(FIND folders ${path} rank)
  endwhile()
  set(${result} ${rank} PARENT_SCOPE)
endfunction()

list(TRANSFORM folders REPLACE "/.*" "" OUTPUT_VARIABLE patterns)
list(REMOVE_DUPLICATES patterns)
list(TRANSFORM patterns PREPEND ${top}/)
list(TRANSFORM patterns APPEND /*)
file(GLOB_RECURSE files RELATIVE ${top} ${patterns})
list(FILTER files INCLUDE REGEX "\\.(h|cpp)$")

set(directive "^[ \t]*#[ \t]*include[ \t]*[\"<]([^\">]*/[^\">]*)")
foreach(file IN LISTS files)
  rank_of(${file} own_rank)
  if(own_rank EQUAL -1)
    continue() # No part of the build.
  endif()
  cmake_path(GET file PARENT_PATH folder)
  file(STRINGS ${top}/${file} lines REGEX "${directive}")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "${directive}" line "${line}")
    set(header ${CMAKE_MATCH_1})
    if(EXISTS ${top}/${folder}/${header})
      set(header ${folder}/${header})
    elseif(NOT EXISTS ${top}/${header})
      continue() # A library's.
    endif()
    cmake_path(NORMAL_PATH header)
    rank_of(${header} rank)
    if(rank EQUAL -1 OR rank GREATER own_rank)
      string(APPEND wrong "  ${file} includes ${header}\n")
    endif()
  endforeach()
endforeach()

if(wrong)
  message(FATAL_ERROR "A folder may include only folders above it in the list in CMakeLists.txt, but:\n${wrong}"
                      "Move what both need to a folder above them.")
endif()
