add_subdirectory(order)
pagewarm_library(plan base order)
