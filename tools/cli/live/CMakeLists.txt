pagewarm_library(cli_live api client terminal)
