#include <iconv.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "readahead/naming/file_names.h"
#include "tests/readahead/library/library_fixture.h"

namespace pagewarm::library {
namespace {

using nlohmann::json;

std::string in_code_page(std::string name, const std::string& charset) {
  std::string out(4 * name.size(), '\0');
  char *from = name.data(), *to = out.data();
  std::size_t from_left = name.size(), to_left = out.size();
  iconv_t state = iconv_open(charset.c_str(), "UTF-8");
  EXPECT_EQ(iconv(state, &from, &from_left, &to, &to_left), 0) << name;
  iconv_close(state);
  return out.substr(0, out.size() - to_left);
}

std::string content_of(const json& file) {
  if (file.contains("empty")) return "";
  if (!naming::is_archive_name(file.at("path").get<std::string>())) return "bytes";
  ArchivedFiles entries;
  for (const json& name : file.value("entries", json::array({"001.jpg"}))) {
    entries.push_back({in_code_page(name, file.value("encoding", "UTF-8"))});
  }
  return make_zip(entries);
}

json listed(Library& library, const json& path, std::initializer_list<Listing::Type> types) {
  const Listing listing = library.list(path_of(path.get<std::string>())).value_or(Listing{});
  json names = json::array();
  for (const Listing::Entry& entry : listing.entries) {
    if (std::ranges::count(types, entry.type) > 0) names.push_back(entry.name);
  }
  return names;
}

void expect_next(Library& library, const json& path, const json& next) {
  const auto chapter = library.chapter_at(path_of(path.get<std::string>()));
  ASSERT_TRUE(chapter) << chapter.error().message;
  const std::optional<storage::Path> found = library.chapter_after(**chapter).value();
  EXPECT_EQ((found ? json(found->text()) : json()).dump(), next.dump());
  EXPECT_TRUE(library.list((*chapter)->path).value().next == found);
}

json files_of(const json& layout) {
  json files = layout.value("files", json::array());
  for (const json& path : layout.value("in_turn", json::array())) {
    if (!path.is_null()) files.push_back(path);
  }
  return files;
}

void expect_answers(Library& library, const json& layout) {
  using Type = Listing::Type;
  if (const auto order = layout.find("order"); order != layout.end()) {
    EXPECT_EQ(listed(library, order->at("folder"), {Type::folder, Type::chapter}).dump(), order->at("names").dump());
  }
  if (const auto pages = layout.find("pages"); pages != layout.end()) {
    EXPECT_EQ(listed(library, pages->at("of"), {Type::page}).dump(), pages->at("names").dump());
  }
  if (const auto next = layout.find("next"); next != layout.end()) expect_next(library, next->at("of"), next->at("is"));
  const json in_turn = layout.value("in_turn", json::array());
  for (std::size_t at = 1; at < in_turn.size(); ++at) expect_next(library, in_turn[at - 1], in_turn[at]);
}

class Layouts : public testing::TestWithParam<const char*> {};

TEST_P(Layouts, GiveTheirOrderPagesAndNextChapterBeforeAndAfterAScan) {
  const json layouts = json::parse(std::ifstream(std::string(LAYOUT_CASES "/") + GetParam() + ".json"));
  ASSERT_FALSE(layouts.empty());
  for (const json& layout : layouts) {
    SCOPED_TRACE(layout.at("id").get<std::string>() + ": " + layout.at("why").get<std::string>());
    FakeStorage nas;
    Library::Options options{.listing_patience = 1h};
    for (const json& given : files_of(layout)) {
      const json file = given.is_string() ? json{{"path", given}} : given;
      nas.put(file.at("path").get<std::string>(), content_of(file));
      options.archive_charset = file.value("encoding", options.archive_charset);
    }
    Library library(nas, options);
    expect_answers(library, layout);
    walk_from(nas, library.index());
    expect_answers(library, layout);
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, Layouts,
                         testing::Values("comics", "comics_varied", "comics_in_turn", "media", "media_varied",
                                         "media_in_turn"),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace pagewarm::library
