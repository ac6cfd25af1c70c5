pagewarm_test(library_test library support)
