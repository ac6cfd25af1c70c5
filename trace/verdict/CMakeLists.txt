pagewarm_library(verdict trace)
