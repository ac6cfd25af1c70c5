pagewarm_library(servers api library loop)
target_link_libraries(servers PRIVATE PkgConfig::libcurl simdjson::simdjson spdlog::spdlog)
