pagewarm_library(web)

# The table is written when CMake configures, so that the linter finds it without a build. Editing a file reconfigures.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.css *.html *.js *.svg)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})

set(type.css "text/css; charset=utf-8")
set(type.html "text/html; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.svg "image/svg+xml")

set(rows "")
foreach(name IN LISTS files)
  cmake_path(GET name EXTENSION LAST_ONLY extension)
  file(READ ${name} hex HEX)
  string(SHA256 hash "${hex}")
  string(SUBSTRING ${hash} 0 16 hash)
  # Every byte is spelled as an escape, so nothing in a file can end its literal.
  string(REGEX REPLACE ".." "\\\\x\\0" body "${hex}")
  string(APPEND rows "{\"${name}\", \"${type${extension}}\", \"\\\"${hash}\\\"\", \"${body}\"sv},\n")
endforeach()
file(CONFIGURE OUTPUT asset_rows.inc CONTENT "@rows@" @ONLY)
target_include_directories(web PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
