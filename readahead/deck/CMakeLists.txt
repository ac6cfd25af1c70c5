pagewarm_library(deck schedule)
