#include "readahead/formats/signature.h"

#include "readahead/formats/rar_headers.h"

namespace pagewarm::formats {
Result<Signature> signature_of(std::string_view head) {
  constexpr std::size_t tar_mark_offset = 257;
  if (head.starts_with("PK\3\4")) return Signature{Decoder::Format::zip};
  if (head.starts_with(rar4_mark)) return rar4_signature(head);
  if (head.starts_with(rar5_mark)) return rar5_signature(head);
  if (head.starts_with("7z\xbc\xaf\x27\x1c")) return Signature{Decoder::Format::seven_zip, true};
  if (head.starts_with("\x1f\x8b")) return Signature{Decoder::Format::gzipped_tar, true};
  if (head.size() > tar_mark_offset && head.substr(tar_mark_offset).starts_with("ustar")) {
    return Signature{Decoder::Format::tar};
  }
  if (head.starts_with("%PDF")) return fail(Fault::broken, "it is a PDF; rename it to end in .pdf");
  return fail(Fault::missing, "it is not a ZIP, RAR, 7z or tar archive, or is still downloading");
}

}  // namespace pagewarm::formats
