pagewarm_library(plan formats naming storage trace)
