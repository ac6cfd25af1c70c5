# A large command keeps only its flags here, and the rest in a folder of its own: the library cli_FOLDER.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_subdirectory(${folder})
  list(APPEND command_libraries cli_${name})
endforeach()

pagewarm_library(cli client report terminal ${command_libraries})
pagewarm_program(pagewarm cli)
