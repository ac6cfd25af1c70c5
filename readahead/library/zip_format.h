#pragma once

#include "readahead/library/archive.h"
#include "readahead/library/page_memory.h"
#include "readahead/library/zip_directory.h"

namespace pagewarm::library {

/// A ZIP's members, to be extracted with one seek each: a stored one as a run of the file, any other into `memory`.
Result<Directory> zip_contents(ZipDirectory zip, std::uint64_t file_size, const PageMemory& memory);

}  // namespace pagewarm::library
