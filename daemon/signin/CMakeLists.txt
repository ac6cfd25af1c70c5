pagewarm_library(signin api data http PkgConfig::libcrypt PkgConfig::libsodium)
