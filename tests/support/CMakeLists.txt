# Linking this builds no program. A test that runs one says so: add_dependencies(NAME_test pagewarmd).
pagewarm_library(support base storage GTest::gmock nlohmann_json::nlohmann_json PkgConfig::libarchive ZLIB::ZLIB)
target_compile_options(support PRIVATE -O0)
add_dependencies(support slownas)
