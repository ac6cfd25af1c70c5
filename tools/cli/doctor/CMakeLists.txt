pagewarm_library(cli_doctor client library storage terminal)
