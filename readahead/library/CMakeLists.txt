pagewarm_library(library storage plan trace PkgConfig::libarchive ZLIB::ZLIB)
