pagewarm_library(warm api data http library loop plan trace spdlog::spdlog)
