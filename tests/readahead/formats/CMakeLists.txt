pagewarm_test(formats_test library support)
