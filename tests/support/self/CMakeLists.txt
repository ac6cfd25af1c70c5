pagewarm_test(support_test support)
