pagewarm_library(cli_status api terminal)
