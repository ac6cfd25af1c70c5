pagewarm_library(compare base terminal nlohmann_json::nlohmann_json)
