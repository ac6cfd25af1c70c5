pagewarm_test(client_test client support)
