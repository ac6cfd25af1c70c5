pagewarm_library(progress api http library trace warm PkgConfig::sqlite3 spdlog::spdlog)
