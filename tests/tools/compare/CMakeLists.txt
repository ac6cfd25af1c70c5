pagewarm_test(compare_test compare support)
