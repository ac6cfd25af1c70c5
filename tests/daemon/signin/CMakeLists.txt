pagewarm_test(signin_test signin support)
