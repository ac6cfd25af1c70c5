pagewarm_test(include_order_test support)
target_compile_definitions(include_order_test PRIVATE
  CMAKE_PROGRAM="${CMAKE_COMMAND}" CMAKE_GENERATOR="${CMAKE_GENERATOR}" PAGEWARM_SOURCE="${PROJECT_SOURCE_DIR}")
