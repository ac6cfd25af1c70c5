pagewarm_library(loop storage PkgConfig::libuv)
