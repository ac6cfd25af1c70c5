pagewarm_library(compare base nlohmann_json::nlohmann_json fmt::fmt)
