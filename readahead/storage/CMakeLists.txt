pagewarm_library(storage base)
