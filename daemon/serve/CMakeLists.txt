pagewarm_library(serve api http scan warm web)
