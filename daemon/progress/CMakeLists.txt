pagewarm_library(progress api http library signin trace warm PkgConfig::sqlite3 spdlog::spdlog)
