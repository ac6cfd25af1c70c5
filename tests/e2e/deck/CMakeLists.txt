pagewarm_test(on_deck_test api data faults formats)
add_dependencies(on_deck_test pagewarm pagewarmd pagewarm-rehearse)
target_compile_definitions(on_deck_test PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/daemon")
