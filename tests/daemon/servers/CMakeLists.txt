find_package(OpenSSL REQUIRED)
pagewarm_test(servers_test servers support simdjson::simdjson OpenSSL::SSL)
target_compile_definitions(servers_test PRIVATE REPLIES="${CMAKE_CURRENT_SOURCE_DIR}/replies")
add_dependencies(servers_test pagewarm pagewarmd)
