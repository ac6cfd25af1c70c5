pagewarm_library(proxy http signin trace web)
