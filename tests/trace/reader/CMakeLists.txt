pagewarm_test(trace_reader_test trace_reader trace support ZLIB::ZLIB)
