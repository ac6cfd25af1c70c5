pagewarm_library(plan base PkgConfig::libutf8proc)
