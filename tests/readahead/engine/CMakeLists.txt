pagewarm_test(engine_test simulation)
