pagewarm_library(serve api http progress scan warm web)
