pagewarm_library(progress api data http library signin trace warm spdlog::spdlog)
