pagewarm_library(warm api http library loop plan trace spdlog::spdlog)
