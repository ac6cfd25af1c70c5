# A command's folder below holds its logic, as a library free of CLI11; the file here holds its flags.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

pagewarm_library(cli client terminal)
pagewarm_program(pagewarm cli)
