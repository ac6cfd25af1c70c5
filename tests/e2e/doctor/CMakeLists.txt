pagewarm_test(doctor_test support cli_doctor)
add_dependencies(doctor_test pagewarm pagewarmd pagewarm-rehearse)
