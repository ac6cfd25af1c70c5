pagewarm_test(soak_test soaking)
