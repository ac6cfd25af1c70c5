pagewarm_library(report compare terminal trace_reader verdict)
pagewarm_program(perf-report report)
