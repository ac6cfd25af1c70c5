pagewarm_test(base_test base)
