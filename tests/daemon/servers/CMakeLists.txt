pagewarm_test(servers_test servers fake_server simdjson::simdjson)
add_dependencies(servers_test pagewarm pagewarmd)
