pagewarm_library(cli_warm client storage terminal)
