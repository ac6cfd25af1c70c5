pagewarm_test(settings_test daemon)
