pagewarm_test(http_test http support)
