pagewarm_library(order base PkgConfig::libutf8proc)
