pagewarm_library(warm api data engine http library loop trace spdlog::spdlog)
