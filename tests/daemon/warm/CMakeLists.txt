pagewarm_test(warm_test warm support)
