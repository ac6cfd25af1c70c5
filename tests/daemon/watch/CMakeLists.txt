pagewarm_test(watch_parts_test watch support)
