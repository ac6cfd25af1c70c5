pagewarm_library(cli_user api PkgConfig::libcrypt)
