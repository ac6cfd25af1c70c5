pagewarm_library(trace_reader base)
target_link_libraries(trace_reader PRIVATE simdjson::simdjson ZLIB::ZLIB)
