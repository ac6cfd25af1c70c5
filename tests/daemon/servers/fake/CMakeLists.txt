find_package(OpenSSL REQUIRED)
pagewarm_library(fake_server support OpenSSL::SSL)
target_compile_options(fake_server PRIVATE -O0)
target_compile_definitions(fake_server PRIVATE REPLIES="${CMAKE_CURRENT_SOURCE_DIR}/../replies")
