pagewarm_library(follow schedule)
