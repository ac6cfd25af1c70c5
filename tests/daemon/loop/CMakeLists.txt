pagewarm_test(loop_test loop support)
