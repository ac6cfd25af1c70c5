pagewarm_test(proxy_test proxy support)
