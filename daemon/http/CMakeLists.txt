pagewarm_library(http loop Boost::headers spdlog::spdlog)
