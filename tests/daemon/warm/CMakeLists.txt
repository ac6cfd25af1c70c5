pagewarm_test(deck_tables_test warm support)
target_compile_definitions(deck_tables_test PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/daemon")
