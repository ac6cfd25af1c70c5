pagewarm_library(scan library loop trace)
