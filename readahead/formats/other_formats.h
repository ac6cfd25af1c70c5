#pragma once

#include <string_view>

#include "readahead/formats/archive.h"
#include "readahead/formats/signature.h"
#include "readahead/formats/solid_reader.h"

namespace pagewarm::formats {

/// The members of a RAR, 7z or tar archive that begins with `head`. RAR and tar have no directory, so this reads each
/// entry's header. `solid_reader` must outlive the result.
Result<Directory> other_contents(storage::File& file, std::string_view head, const Signature& signature,
                                 const PageMemory& memory, SolidReader& solid_reader);

}  // namespace pagewarm::formats
