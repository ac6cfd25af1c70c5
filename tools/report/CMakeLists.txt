# From lines to findings, from findings to a verdict, and from there to text, JSON and HTML.
add_subdirectory(analysis)
add_subdirectory(verdict)
pagewarm_library(report report_verdict compare terminal)
pagewarm_program(perf-report report)
