pagewarm_test(race_test racing)
