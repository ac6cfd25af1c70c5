pagewarm_test(terminal_test terminal)
