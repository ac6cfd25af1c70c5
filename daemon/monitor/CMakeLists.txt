pagewarm_library(monitor library profiler verdict)
