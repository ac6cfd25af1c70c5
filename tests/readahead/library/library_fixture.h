#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "readahead/library/folders.h"
#include "readahead/library/index.h"
#include "readahead/library/library.h"
#include "readahead/library/walk.h"
#include "tests/support/archive_maker.h"
#include "tests/support/fake_storage.h"
#include "tests/support/scratch.h"

namespace pagewarm::library {

using namespace formats;
using namespace support;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

/// "broken: it is encrypted", so that one matcher checks both the fault and its cause.
inline std::string described(const Error& error) {
  constexpr std::array names{"invalid", "forbidden", "missing", "broken", "system", "overloaded", "timeout"};
  return names.at(static_cast<std::size_t>(error.fault)) + (": " + error.message);
}

inline auto is_refused_as(const std::string& cause) { return testing::AllOf(StartsWith("broken: "), HasSubstr(cause)); }

inline Walk::Outcome walk_from(storage::Storage& storage, Index& index, std::string_view start = "",
                               Walk::Depth depth = Walk::Depth::everything) {
  Walk walk(storage, index, {}, depth);
  for (std::vector<Walk::Step> steps{Walk::Step{path_of(start)}}; !steps.empty();) {
    const std::vector<Walk::Step> found = walk.visit(steps.back());
    steps.pop_back();
    steps.insert(steps.end(), found.begin(), found.end());
  }
  return walk.outcome();
}

/// A library over a fake storage, whose answers are text: a failure is `described`.
class LibraryTest : public testing::Test {
 protected:
  void put_all(std::initializer_list<std::string_view> paths) {
    for (const std::string_view path : paths) nas.put(path);
  }

  std::vector<std::string> names(std::string_view path) {
    const auto listing = library.list(path_of(path));
    if (!listing) return {described(listing.error())};
    std::vector<std::string> found;
    for (const Listing::Entry& entry : listing->entries) found.push_back(entry.name);
    return found;
  }

  static Result<Content> content_in(Library& library, const Item& item) {
    const auto file = library.open(item);
    return file ? library.content_of(item, **file) : fail(file.error());
  }

  std::string fetch(std::string_view path) {
    const auto item = library.find(path_of(path));
    if (!item) return described(item.error());
    const auto content = content_in(library, *item);
    if (!content) return described(content.error());
    if (content->unpacked) return *content->unpacked;
    std::string bytes(content->extent.length, '\0');
    bytes.resize(library.open(*item).value()->read(content->extent.offset, bytes).value());
    return bytes;
  }

  std::string chapter_of(std::string_view path) {
    const auto chapter = library.chapter_at(path_of(path));
    return chapter ? (*chapter)->path.text() : described(chapter.error());
  }

  std::string next_of(std::string_view path) {
    const auto next = library.chapter_after(*library.chapter_at(path_of(path)).value());
    if (!next) return described(next.error());
    return *next ? (*next)->text() : "none";
  }

  FakeStorage nas;
  Library library{nas, {.listing_patience = 1h}};
};

}  // namespace pagewarm::library
