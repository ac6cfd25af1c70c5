pagewarm_library(schedule formats naming storage trace)
