pagewarm_test(storage_test storage support)
