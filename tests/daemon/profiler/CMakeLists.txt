pagewarm_test(profiler_test profiler support)
