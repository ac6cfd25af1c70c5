pagewarm_library(plan base naming)
