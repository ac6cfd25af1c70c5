#include <zlib.h>

#include <random>
#include <set>

#include "readahead/formats/zip_directory.h"
#include "tests/readahead/library/library_fixture.h"

namespace pagewarm::library {
namespace {

using namespace std::string_literals;

class Zips : public LibraryTest {
 protected:
  /// The names that an archive of these lists. Each must fetch bytes that no other does.
  std::vector<std::string> listed(const std::vector<std::string>& stored, const ZipStyle& style = {}) {
    ArchivedFiles files;
    for (const std::string& name : stored) files.push_back({name, "page " + std::to_string(files.size())});
    nas.put("A/1.cbz", make_zip(files, style));
    std::set<std::string> pages;
    for (const std::string& name : names("A/1.cbz")) {
      EXPECT_THAT(fetch("A/1.cbz/" + name), StartsWith("page ")) << name;
      EXPECT_TRUE(pages.insert(fetch("A/1.cbz/" + name)).second) << name;
    }
    return names("A/1.cbz");
  }

  std::string first_page_of(std::string bytes) {
    nas.put("A/1.cbz", std::move(bytes));
    return fetch("A/1.cbz/1.jpg");
  }
};

TEST_F(Zips, AreReadInEveryStyle) {
  const std::string false_end = "PK\5\6"s + std::string(18, '\0');
  const std::vector<ZipStyle> styles{
      {.zip64 = true},
      {.data_descriptors = true},
      {.comment = std::string(0xffff, 'c')},
      {.zip64 = true, .comment = std::string(0xffff, 'c')},
      {.comment = "a" + false_end + make_zip({}).substr(0, 8)},
      {.local_extra = "XY\x04\0abcd"s},
  };
  for (ZipStyle style : styles) {
    for (const std::uint16_t method : std::initializer_list<std::uint16_t>{0, 8, 12}) {
      style.method = method;
      nas.put("A/1.CBZ", make_zip(numbered_pages(11), style));
      ASSERT_THAT(names("A/1.CBZ"), SizeIs(11));
      EXPECT_EQ(names("A/1.CBZ")[1], "2.jpg");
      EXPECT_EQ(fetch("A/1.CBZ/9.jpg"), page_bytes("9.jpg", 1024));
    }
  }
}

TEST_F(Zips, MayHaveBytesBeforeOrAfter) {
  EXPECT_EQ(first_page_of("#!/bin/sh\n" + make_zip({{"1.jpg"}})), "page");
  EXPECT_EQ(first_page_of(make_zip({{"1.jpg"}}) + std::string(999, '\0')), "page");
}

TEST_F(Zips, PagesOfNoBytesAndOfSeveralBlocksAreWhole) {
  for (const std::string& page : {""s, page_bytes("large", 2'500'000), std::string(3 << 20, 'x')}) {
    EXPECT_TRUE(first_page_of(make_zip({{"1.jpg", page}}, {.method = 8})) == page);
  }
}

TEST_F(Zips, TheFirstPageCostsTwoReadsAndALaterOneOne) {
  nas.put("A/1.cbz", make_zip(numbered_pages(20, 50'000), {.method = 8}));
  fetch("A/1.cbz/1.jpg");
  EXPECT_THAT(nas.calls("read"), SizeIs(2));
  EXPECT_THAT(nas.calls("open"), SizeIs(1));
  EXPECT_LT(nas.bytes_read(), 120'000);
  nas.forget_calls();
  fetch("A/1.cbz/2.jpg");
  EXPECT_THAT(nas.calls("read"), SizeIs(1));
  EXPECT_THAT(nas.calls("stat"), SizeIs(1));
}

TEST_F(Zips, AStoredPageIsARunOfTheFileInsideWhatIsWarmedForIt) {
  const std::string zip = make_zip(numbered_pages(20, 10'000), {.local_extra = std::string(300, '\0')});
  nas.put("A/1.cbz", zip);
  const auto chapter = library.chapter_at(path_of("A/1.cbz/2.jpg")).value();
  const Item item = library.find(path_of("A/1.cbz/2.jpg")).value();
  const Content content = content_in(library, item).value();
  EXPECT_EQ(zip.substr(content.extent.offset, content.extent.length), page_bytes("2.jpg", 10'000));
  EXPECT_EQ(content.crc, crc32_of(page_bytes("2.jpg", 10'000)));
  EXPECT_EQ(chapter->pages[1].stored, (storage::Extent{content.extent.offset - 335, 10'335}));
  ASSERT_THAT(chapter->opening, SizeIs(2));
  EXPECT_EQ(chapter->opening[0].extent.end(), zip.size());
  EXPECT_EQ(chapter->opening[1].extent.offset, 0);
  EXPECT_THAT(nas.calls("warm"), ElementsAre(testing::Field(&FakeStorage::Call::extent, item.stored)));
  nas.forget_calls();
  ASSERT_TRUE(content_in(library, item));
  EXPECT_THAT(nas.calls("read"), IsEmpty());
}

TEST_F(Zips, ClutterIsNotListed) {
  EXPECT_THAT(listed({"__MACOSX/1.jpg", "._1.jpg", "a/Thumbs.db", "a/", "ComicInfo.xml", "1.jpg", "b.jpg/"}),
              ElementsAre("1.jpg"));
  EXPECT_EQ(fetch("A/1.cbz/ComicInfo.xml"), "page 4");
  EXPECT_THAT(chapter_of("A/1.cbz/ComicInfo.xml"), StartsWith("missing"));
  EXPECT_EQ(fetch("A/1.cbz/2.jpg"), "missing: A/1.cbz holds no 2.jpg");
}

TEST_F(Zips, SubfoldersAreListedFlat) {
  EXPECT_THAT(listed({"c10\\1.jpg", "c2/10.jpg", "./c2//9.jpg"}), ElementsAre("c2/9.jpg", "c2/10.jpg", "c10/1.jpg"));
}

TEST_F(Zips, EveryNameThatIsListedCanBeFetched) {
  EXPECT_THAT(listed({"1.jpg", "1.jpg", "1 (2).jpg", "../../1.jpg"}),
              testing::UnorderedElementsAre("1.jpg", "1 (2).jpg", "1 (3).jpg", "1 (4).jpg"));
  EXPECT_THAT(listed({"...jpg", "...jpg"}), SizeIs(2));
  std::string deep;
  for (int depth = 0; depth < 100; ++depth) deep += "d/";
  EXPECT_THAT(listed({deep + "1.jpg", "/a\0b.jpg"s, std::string(60'000, 'n') + ".jpg", "\xff\xfe.jpg", "x.zip/1.jpg"}),
              SizeIs(5));
}

TEST_F(Zips, OldCodePagesAreDecoded) {
  EXPECT_THAT(listed({"Pok\x82mon.jpg"}), ElementsAre("Pokémon.jpg"));
  EXPECT_THAT(listed({"cr\x8ame/caf\x82 1.jpg"}), ElementsAre("crème/café 1.jpg"));
  EXPECT_THAT(listed({"表紙.jpg"}), ElementsAre("表紙.jpg"));
}

TEST_F(Zips, AllUnflaggedNamesAreDecodedFromTheCharsetThatIsSetBeforeTheyAreSplit) {
  const auto pages_in = [&](const std::string& charset, const ArchivedFiles& files) {
    nas.put("A/1.cbz", make_zip(files));
    const auto chapter = Library(nas, {.archive_charset = charset}).chapter_at(path_of("A/1.cbz")).value();
    std::vector<std::string> found;
    for (const Page& page : chapter->pages) found.push_back(page.name);
    return found;
  };
  EXPECT_THAT(pages_in("CP932", {{"\x95\x5c\x8e\x86.jpg"}, {"\x83\x79\x81\x5b\x83\x57\\1.jpg"}}),
              ElementsAre("表紙.jpg", "ページ/1.jpg"));
  // The first happens to be valid UTF-8 too.
  EXPECT_THAT(pages_in("GBK", {{"\xd2\xb3"
                                "1.jpg"},
                               {"\xb7\xe2\xc3\xe6.jpg"}}),
              ElementsAre("封面.jpg", "页1.jpg"));
  EXPECT_THAT(pages_in("GBK", {{"页1.jpg"}}), ElementsAre("页1.jpg"));
  EXPECT_THAT(pages_in("CP932", {{"\x81.jpg"}}), ElementsAre("\uFFFD.jpg"));
}

TEST_F(Zips, ACodePageIsReportedOnceAndOnlyIfNoneIsSet) {
  nas.put("A/1.cbz", make_zip({{"1.jpg"}}));
  for (const char* path : {"A/2.cbz", "A/3.cbz"}) nas.put(path, make_zip({{"\x82.jpg"}}));
  for (const std::string charset : {"", "CP437"}) {
    std::vector<std::string> met;
    Library opened(nas, {.archive_charset = charset,
                         .met_code_page = [&](const storage::Path& archive) { met.push_back(archive.text()); }});
    for (const char* path : {"A/1.cbz", "A/2.cbz", "A/3.cbz"}) ASSERT_TRUE(opened.chapter_at(path_of(path)));
    EXPECT_EQ(met, charset.empty() ? std::vector<std::string>{"A/2.cbz"} : std::vector<std::string>{});
  }
  EXPECT_FALSE(is_known_charset("Klingon"));
  EXPECT_FALSE(is_known_charset("UTF-16"));
}

TEST_F(Zips, AUnicodePathFieldWinsWhileItMatchesTheName) {
  std::string field = "up\x0b\0\x01"s;
  const uLong crc = crc32(0, reinterpret_cast<const Bytef*>("?.jpg"), 5);
  for (int shift = 0; shift < 32; shift += 8) field += static_cast<char>(crc >> shift);
  EXPECT_THAT(listed({"?.jpg"}, {.central_extra = field + "я.jpg"}), ElementsAre("я.jpg"));
  EXPECT_THAT(listed({"b.jpg"}, {.central_extra = field + "я.jpg"}), ElementsAre("b.jpg"));
}

TEST_F(Zips, RefusalsNameTheirCause) {
  const std::string whole = make_zip(numbered_pages(3));
  EXPECT_THAT(first_page_of(""), is_refused_as("empty"));
  EXPECT_THAT(first_page_of(make_zip({})), is_refused_as("empty"));
  EXPECT_THAT(first_page_of(make_zip({{"a.txt"}})), is_refused_as("no images"));
  EXPECT_THAT(first_page_of(whole.substr(0, 2000)), is_refused_as("truncated"));
  EXPECT_THAT(first_page_of(std::string(5000, '\0')), is_refused_as("still downloading"));
  EXPECT_THAT(first_page_of(std::string(500, '\0') + whole.substr(500)), is_refused_as("still downloading"));
  EXPECT_THAT(first_page_of("%PDF-1.7"), is_refused_as("PDF"));
  EXPECT_THAT(first_page_of(make_zip({{"1.jpg"}}, {.encrypted = true})), is_refused_as("encrypted"));
  EXPECT_THAT(first_page_of(make_zip({{"1.jpg"}}, {.method = 9})),
              testing::AllOf(is_refused_as("Deflate64"), Not(HasSubstr("damaged"))));
  EXPECT_THAT(first_page_of(make_zip({{"Chapter 1.cbz", whole}})),
              is_refused_as("whole chapters, such as Chapter 1.cbz"));
  const std::string outer = make_zip({{"inner.zip", whole}, {"1.jpg", std::string(100, 'x')}});
  EXPECT_THAT(first_page_of(outer.substr(0, whole.size() + 100)), is_refused_as("truncated"));
  EXPECT_EQ(first_page_of(whole), page_bytes("1.jpg", 1024));
}

TEST_F(Zips, APageThatFailsItsChecksumSpoilsNoOther) {
  std::string zip = make_zip(numbered_pages(2), {.method = 8});
  zip[500] ^= 1;
  EXPECT_THAT(first_page_of(zip), is_refused_as("checksum"));
  EXPECT_EQ(fetch("A/1.cbz/2.jpg"), page_bytes("2.jpg", 1024));
}

TEST_F(Zips, APageMustBeTheSizeThatItClaimsAndWithinTheLimit) {
  const auto claiming = [&](std::uint64_t size) {
    return first_page_of(make_zip({{"1.jpg", std::string(1 << 20, 'x')}}, {.method = 8, .claimed_size = size}));
  };
  EXPECT_THAT(claiming(10), is_refused_as("stated size"));
  EXPECT_THAT(claiming(max_page_bytes), is_refused_as("stated size"));
  EXPECT_THAT(claiming(max_page_bytes + 1), is_refused_as("256 MiB"));
}

TEST_F(Zips, TooManyEntriesAreRefusedEvenIfTheCountHasWrapped) {
  const ArchivedFiles files(max_archive_entries + 1, {"1.jpg", ""});
  EXPECT_THAT(first_page_of(make_zip(files)), is_refused_as("100,000"));
}

TEST_F(Zips, UnpackedPagesShareOneBound) {
  nas.put("1.cbz", make_zip(numbered_pages(1, 600), {.method = 8}));
  Library small(nas, {.unpacked_bytes = 1000});
  const Item item = small.find(path_of("1.cbz/1.jpg")).value();
  std::optional held = content_in(small, item).value();
  EXPECT_EQ(content_in(small, item).error().fault, Fault::overloaded);
  held.reset();
  EXPECT_TRUE(content_in(small, item));
}

TEST_F(Zips, APageThatCouldNeverFitInMemoryIsNotWorthAnotherTry) {
  nas.put("1.cbz", make_zip(numbered_pages(1, 1001), {.method = 8}));
  Library small(nas, {.unpacked_bytes = 1000});
  EXPECT_THAT(described(content_in(small, small.find(path_of("1.cbz/1.jpg")).value()).error()),
              is_refused_as("memory limit"));
}

TEST_F(Zips, OneThatIsReplacedAfterTheLookupIsNotReadByItsOldDirectory) {
  ASSERT_EQ(first_page_of(make_zip({{"1.jpg", "old"}})), "old");
  const Item item = library.find(path_of("A/1.cbz/1.jpg")).value();
  nas.put("A/1.cbz", make_zip({{"1.jpg", "new"}}));
  EXPECT_THAT(described(library.open(item).error()), HasSubstr("changed"));
  EXPECT_EQ(fetch("A/1.cbz/1.jpg"), "new");
}

TEST_F(Zips, AnyDamageGivesAPageOrARefusal) {
  std::mt19937 random(1);
  for (int round = 0; round < 1500; ++round) {
    std::string zip =
        make_zip(numbered_pages(2, 20), {.method = std::uint16_t(round % 2 * 8), .zip64 = round % 3 == 0});
    for (int flips = 0; flips < 3; ++flips) zip[random() % zip.size()] = static_cast<char>(random() % 2 * random());
    nas.put("A/1.cbz", zip);
    const auto chapter = library.chapter_at(path_of("A/1.cbz"));
    if (!chapter) {
      ASSERT_EQ(chapter.error().fault, Fault::broken) << round;
      continue;
    }
    for (const Page& page : (*chapter)->pages) {
      ASSERT_LE(page.stored.end(), zip.size()) << round;
      ASSERT_THAT(fetch("A/1.cbz/" + page.name), testing::AnyOf(SizeIs(20), StartsWith("broken"))) << round;
    }
  }
}

}  // namespace
}  // namespace pagewarm::library
