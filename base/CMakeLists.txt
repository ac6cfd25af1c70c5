pagewarm_library(base fmt::fmt Threads::Threads PkgConfig::libutf8proc)
target_include_directories(base SYSTEM PUBLIC ${TL_EXPECTED_INCLUDE_DIR})
target_compile_definitions(base PRIVATE PAGEWARM_VERSION="${PROJECT_VERSION}")
