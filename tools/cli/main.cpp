#include "tools/cli/program.h"

int main(int argc, char** argv) { return pagewarm::cli::run_program(argc, argv); }
