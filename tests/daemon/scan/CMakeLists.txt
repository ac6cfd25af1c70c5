pagewarm_test(scan_test scan support)
