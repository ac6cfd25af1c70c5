pagewarm_library(formats naming storage trace PkgConfig::libarchive ZLIB::ZLIB)
