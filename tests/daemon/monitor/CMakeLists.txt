pagewarm_test(monitor_test monitor support)
