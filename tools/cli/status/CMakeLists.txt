pagewarm_library(cli_status api naming terminal)
