pagewarm_library(terminal base CLI11::CLI11)
