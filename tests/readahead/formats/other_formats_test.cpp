#include <cerrno>
#include <functional>
#include <future>

#include "tests/readahead/library/library_fixture.h"

namespace pagewarm::library {
namespace {

struct Maker {
  std::string name;
  std::function<std::string(const ArchivedFiles&)> make;
  bool solid = false;
};

void PrintTo(const Maker& maker, std::ostream* out) { *out << maker.name; }

class EachFormat : public LibraryTest, public testing::WithParamInterface<Maker> {
 protected:
  static constexpr int pages = 24;
  static constexpr std::size_t page_size = 40'000;

  void expect_page(int page) {
    const std::string name = std::to_string(page) + ".jpg", bytes = fetch("A/1.cbr/" + name);
    EXPECT_TRUE(bytes == page_bytes(name, page_size)) << name << ": " << bytes.substr(0, 200);
  }

  std::string bytes = GetParam().make(numbered_pages(pages, page_size));
};

INSTANTIATE_TEST_SUITE_P(
    ChapterFiles, EachFormat,
    testing::Values(Maker{"zip", [](const auto& files) { return make_zip(files); }},
                    Maker{"rar4", [](const auto& files) { return make_rar4(files); }},
                    Maker{"rar5", [](const auto& files) { return make_rar5(files); }},
                    Maker{"solid_rar5", [](const auto& files) { return make_rar5(files, {.solid = true}); }, true},
                    Maker{"seven_zip", make_7z, true}, Maker{"tar", [](const auto& files) { return make_tar(files); }},
                    Maker{"gzipped_tar", [](const auto& files) { return make_tar(files, true); }, true}),
    testing::PrintToStringParamName());

TEST_P(EachFormat, CanBeReadThroughInLittleMemory) {
  nas.put("1.cbz", GetParam().make(numbered_pages(30)));
  Library small(nas, {.unpacked_bytes = 12 << 10});
  const Listing listing = small.list(path_of("1.cbz")).value();
  for (const Listing::Entry& page : listing.entries) {
    EXPECT_TRUE(small.open(small.find(path_of("1.cbz/" + page.name)).value())) << page.name;
  }
}

TEST_P(EachFormat, IsKnownByItsContent) {
  for (const std::string name : {"1.cbz", "2.CBR", "3.cb7", "4.cbt"}) {
    nas.put(name, GetParam().make({{"巻/10.jpg", "ten"}, {"._2.jpg"}, {"巻/2.jpg", make_zip({{"1.jpg"}})}}));
    EXPECT_THAT(names(name), ElementsAre("巻/2.jpg", "巻/10.jpg"));
    EXPECT_EQ(fetch(name + "/巻/10.jpg"), "ten");
  }
}

TEST_P(EachFormat, ReadingThroughReadsTheFileAboutOnce) {
  nas.put("A/1.cbr", bytes);
  ASSERT_THAT(names("A/1.cbr"), SizeIs(pages));
  nas.forget_calls();
  for (int page = 1; page <= pages; ++page) expect_page(page);
  EXPECT_LT(nas.bytes_read(), bytes.size() * 5 / 4);
}

TEST_P(EachFormat, PagesCanBeReadBackwardsAndAtOnce) {
  nas.put("A/1.cbr", bytes);
  for (int page = pages; page > pages / 2; --page) expect_page(page);
  library.release_unused(0s);
  std::vector<std::future<void>> readers;
  for (int page = 1; page <= 8; ++page)
    readers.push_back(std::async(std::launch::async, [&, page] { expect_page(page); }));
}

TEST_P(EachFormat, APageCanBeReadAfterSkippingAnEntryOfARoundSize) {
  nas.put("1.cb7", GetParam().make({{"notes.txt", std::string(64 << 10, 'n')}, {"1.jpg"}}));
  EXPECT_EQ(fetch("1.cb7/1.jpg"), "page");
}

TEST_P(EachFormat, ThePagesExtentsCoverTheFileAndHoldTheirPages) {
  nas.put("A/1.cbr", bytes);
  std::uint64_t covered = 0;
  const auto chapter = library.chapter_at(path_of("A/1.cbr")).value();
  for (const Page& page : chapter->pages) {
    ASSERT_LE(page.stored.end(), bytes.size());
    covered += page.stored.length;
    if (GetParam().solid) continue;
    EXPECT_NE(bytes.substr(page.stored.offset, page.stored.length).find(page_bytes(page.name, page_size)), bytes.npos);
  }
  EXPECT_GT(covered, bytes.size() * 99 / 100);
}

TEST_P(EachFormat, ATruncatedOneIsRefusedUntilItIsWhole) {
  for (const std::size_t size : {std::size_t{10}, std::size_t{600}, bytes.size() / 2 + 7777}) {
    nas.put("A/1.cbr", bytes.substr(0, size));
    EXPECT_THAT(names("A/1.cbr"), ElementsAre(is_refused_as("still downloading"))) << size;
  }
  nas.put("A/1.cbr", bytes);
  expect_page(1);
}

TEST_P(EachFormat, AReadErrorIsTheStoragesFaultAndPasses) {
  nas.put("A/1.cbr", bytes);
  const Item item = library.find(path_of("A/1.cbr/3.jpg")).value();
  nas.fail_below("A", EIO);
  const auto content = content_in(library, item);
  EXPECT_TRUE(content ? !content->unpacked : content.error().code == EIO);
  nas.fail_below("A", 0);
  expect_page(3);
}

using Tars = LibraryTest;

TEST_F(Tars, GzipAroundSomethingElseIsRefused) {
  const std::string gzip_header = make_tar({}, true).substr(0, 10);
  nas.put("1.cbt", gzip_header + std::string("\1\4\0\xfb\xffpage", 9) + std::string(8, '\0'));
  EXPECT_THAT(names("1.cbt"), ElementsAre(is_refused_as("damaged")));
}

using SevenZips = LibraryTest;

TEST_F(SevenZips, AnUnknownCodecIsNotCalledDamage) {
  // One entry, 1.jpg, whose four bytes are said to be packed by Deflate64.
  const std::string header(
      "\1\4\6\0\1\x09\4\0\7\x0b\1\0\1\3\4\1\x09\x0c\4\0\x08\0\0"
      "\5\1\x11\x0d\0"
      "1\0.\0j\0p\0g\0\0\0\0\0",
      42);
  const auto bytes_of = [](auto number) { return std::string(reinterpret_cast<const char*>(&number), sizeof number); };
  const std::string start =
      bytes_of(std::uint64_t{4}) + bytes_of(std::uint64_t{header.size()}) + bytes_of(crc32_of(header));
  nas.put("1.cb7", std::string("7z\xbc\xaf\x27\x1c\0\4", 8) + bytes_of(crc32_of(start)) + start + "page" + header);
  EXPECT_THAT(fetch("1.cb7/1.jpg"), is_refused_as("compressed in a way that libarchive cannot read"));
}

using Rars = LibraryTest;

TEST_F(Rars, RefusalsNameTheirCause) {
  const ArchivedFiles files = numbered_pages(2);
  const auto first_page_of = [&](std::string rar) {
    nas.put("1.cbr", std::move(rar));
    return fetch("1.cbr/1.jpg");
  };
  EXPECT_THAT(first_page_of(make_rar4(files, {.solid = true})), is_refused_as("solid RAR 4"));
  for (const auto make : {make_rar4, make_rar5}) {
    EXPECT_THAT(first_page_of(make(files, {.encrypted = true})), is_refused_as("encrypted"));
    EXPECT_THAT(first_page_of(make(files, {.volume = true})), is_refused_as("split"));
    EXPECT_THAT(first_page_of(make({}, {})), is_refused_as("empty"));
    std::string flipped = make(files, {});
    flipped[500] ^= 1;
    EXPECT_THAT(first_page_of(flipped), is_refused_as("checksum"));
  }
}

TEST_F(Rars, ALatePageCostsOneRead) {
  for (const auto make : {make_rar4, make_rar5}) {
    nas.put("1.cbr", make(numbered_pages(9, 100'000), {}));
    ASSERT_THAT(names("1.cbr"), SizeIs(9));
    EXPECT_LT(nas.bytes_read(), 300'000);
    nas.forget_calls();
    EXPECT_THAT(fetch("1.cbr/8.jpg"), SizeIs(100'000));
    EXPECT_THAT(nas.calls("read"), SizeIs(1));
  }
}

}  // namespace
}  // namespace pagewarm::library
