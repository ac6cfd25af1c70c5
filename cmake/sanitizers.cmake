# Applies PAGEWARM_SANITIZE to every target that follows.
if(NOT PAGEWARM_SANITIZE)
  return()
endif()

# Comes before the flags, since a sanitizer calls its hooks before it is ready.
add_library(sanitizer_hooks OBJECT ${CMAKE_CURRENT_LIST_DIR}/sanitizer_hooks.cpp)
link_libraries($<TARGET_OBJECTS:sanitizer_hooks>)

add_compile_definitions(PAGEWARM_SANITIZED)
add_compile_options(-fsanitize=${PAGEWARM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${PAGEWARM_SANITIZE})
if(PAGEWARM_SANITIZE MATCHES "undefined")
  add_link_options(LINKER:--wrap=_ZN11__sanitizer23IsAccessibleMemoryRangeEmm)
endif()
