pagewarm_library(signin api http PkgConfig::libcrypt PkgConfig::libsodium)
