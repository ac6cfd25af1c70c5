pagewarm_library(monitor api http library loop trace spdlog::spdlog)
