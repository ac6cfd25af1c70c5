pagewarm_library(storage base PkgConfig::mount)
