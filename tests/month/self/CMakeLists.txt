pagewarm_test(month_test month)
