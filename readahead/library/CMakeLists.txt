pagewarm_library(library formats naming storage trace)
