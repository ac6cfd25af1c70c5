pagewarm_library(data api http PkgConfig::sqlite3)
