pagewarm_library(profiler api data http trace spdlog::spdlog)
