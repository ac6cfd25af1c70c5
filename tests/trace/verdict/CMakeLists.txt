pagewarm_test(verdict_test verdict)
