pagewarm_library(client api base storage)
target_link_libraries(client PRIVATE nlohmann_json::nlohmann_json PkgConfig::libcurl)
