pagewarm_test(scheduler_test plan)
