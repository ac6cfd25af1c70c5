pagewarm_test(api_test api)
