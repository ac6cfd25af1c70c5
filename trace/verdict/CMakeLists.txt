pagewarm_library(verdict base)
