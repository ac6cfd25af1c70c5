pagewarm_library(cli_demo base PkgConfig::libarchive ZLIB::ZLIB)
