pagewarm_library(simulation engine)
