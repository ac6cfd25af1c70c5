#include "readahead/storage/cache_helper.h"
#include "tools/cli/program.h"

int main(int argc, char** argv) {
  pagewarm::storage::CacheHelper::run_if_asked({argv, argv + argc});
  return pagewarm::cli::run_program(argc, argv);
}
