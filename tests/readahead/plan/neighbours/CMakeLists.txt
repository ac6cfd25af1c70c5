pagewarm_test(neighbours_test plan)
