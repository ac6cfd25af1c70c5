pagewarm_library(naming base PkgConfig::libutf8proc)
