pagewarm_library(daemon monitor proxy serve servers signin watch PkgConfig::libsystemd)
target_link_libraries(daemon PRIVATE CLI11::CLI11)
pagewarm_program(pagewarmd daemon)
