pagewarm_library(api base)
target_link_libraries(api PRIVATE nlohmann_json::nlohmann_json)
