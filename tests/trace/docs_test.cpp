#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "tests/support/scratch.h"
#include "trace/events.h"

namespace pagewarm::trace {
namespace {

std::string type_word(Text) { return "text"; }
std::string type_word(double) { return "number"; }
std::string type_word(std::int64_t) { return "integer"; }
std::string type_word(bool) { return "boolean"; }

template <class Value>
std::string type_word(const std::optional<Value>&) {
  return type_word(Value{}) + ", optional";
}

template <class Event>
void expect_table(const std::string& page, const Event& event) {
  std::string heading = fmt::format("\n### `{}`", Event::kind);
  if constexpr (requires { Event::subkind; }) heading += fmt::format(", `e` = `{}`", Event::subkind);
  std::string table = "| field | type | meaning |\n|---|---|---|\n";
  for_each_field(event, [&](const auto& field, const auto& value) {
    table += fmt::format("| `{}` | {} | {} |\n", field.name, type_word(value), field.meaning);
  });

  const std::size_t start = std::min(page.find("| field |", page.find(heading + "\n")), page.size());
  const std::string found = page.substr(start, page.find("\n\n", start) + 1 - start);
  EXPECT_TRUE(found == table) << "docs/trace.md should have:\n" << heading << "\n\n" << table;
}

TEST(Docs, FieldTablesAgreeWithTheSchema) {
  const std::string page = support::read_file(PAGEWARM_SOURCE "/docs/trace.md") + "\n";
  std::apply([&](const auto&... event) { (expect_table(page, event), ...); }, AllEvents{});

  std::size_t tables = 0;
  for (std::size_t at = 0; (at = page.find("\n| field |", at + 1)) != std::string::npos;) ++tables;
  EXPECT_EQ(tables, std::tuple_size_v<AllEvents>);
}

/// The category and name of each `trace::Category::NAME, "name"` in the text.
std::vector<std::pair<std::string, std::string>> points_in(const std::string& code) {
  constexpr Text start = "trace::Category::";
  std::vector<std::pair<std::string, std::string>> points;
  for (std::size_t at = 0; (at = code.find(start, at)) != std::string::npos;) {
    at += start.size();
    const std::size_t comma = code.find_first_of(",;", at), quote = code.find_first_not_of(", \n", comma);
    if (code[quote] != '"') continue;
    points.emplace_back(code.substr(at, comma - at), code.substr(quote + 1, code.find('"', quote + 1) - quote - 1));
  }
  return points;
}

TEST(Docs, EveryMeasurePointIsListed) {
  const std::string page = support::read_file(PAGEWARM_SOURCE "/docs/live-diagnostics.md");
  const std::vector<Text> rows = split(page, '\n');
  int points = 0;
  for (const char* folder : {PAGEWARM_SOURCE "/daemon", PAGEWARM_SOURCE "/readahead"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
      if (file.path().extension() != ".cpp") continue;
      for (const auto& point : points_in(support::read_file(file))) {
        const auto lists_it = [&](Text row) {
          return row.starts_with("| `" + point.first + "` |") && row.find("`" + point.second + "`") != Text::npos;
        };
        EXPECT_TRUE(std::ranges::any_of(rows, lists_it))
            << point.first << " \"" << point.second << "\" is not in docs/live-diagnostics.md";
        ++points;
      }
    }
  }
  EXPECT_GT(points, 10);
}

}  // namespace
}  // namespace pagewarm::trace
