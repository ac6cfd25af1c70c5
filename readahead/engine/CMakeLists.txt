pagewarm_library(engine deck follow)
