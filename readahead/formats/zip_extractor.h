#pragma once

#include "readahead/formats/archive.h"
#include "readahead/formats/unpack.h"
#include "readahead/formats/zip_directory.h"

namespace pagewarm::formats {

/// A ZIP's members, to be extracted with one seek each: a stored one as a run of the file, any other into `memory`.
Result<Directory> zip_contents(ZipDirectory zip, std::uint64_t file_size, const PageMemory& memory);

}  // namespace pagewarm::formats
