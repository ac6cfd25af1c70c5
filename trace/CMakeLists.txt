pagewarm_library(trace base)
target_link_libraries(trace PRIVATE simdjson::simdjson spdlog::spdlog ZLIB::ZLIB)
