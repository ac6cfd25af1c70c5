pagewarm_test(plan_test plan)
