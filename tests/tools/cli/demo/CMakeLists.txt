pagewarm_test(demo_test cli_demo support)
