#include "tools/compare/saved_report.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/scratch.h"

namespace pagewarm::compare {
namespace {

nlohmann::ordered_json saved_json() {
  nlohmann::ordered_json json;
  add_to_json(json, {"perf-bench", {{"readers", "4"}}, {{"reading", "wait", "ms", {{"p95", 2.5, 1, 4, 7, false}}}}});
  return json;
}

Result<Measurements> read_saved(std::string_view text, std::string_view tool = {}) {
  const support::Scratch scratch;
  support::write_file(scratch / "saved.json", text);
  return read_report(scratch / "saved.json", tool);
}

TEST(SavedReport, ReadsBackWhatWasWrittenEvenAfterAByteOrderMark) {
  const auto read = read_saved("\xef\xbb\xbf" + json_text(saved_json()), "perf-bench");
  ASSERT_TRUE(read) << read.error().message;
  nlohmann::ordered_json again;
  add_to_json(again, *read);
  EXPECT_EQ(again, saved_json());
}

TEST(SavedReport, EachRefusalNamesTheFileAndTheCause) {
  auto newer = saved_json(), damaged = saved_json(), twice = saved_json();
  newer["format"] = 2;
  damaged["rows"][0]["figures"][0]["low"] = "one";
  twice["rows"].push_back(saved_json()["rows"][0]);
  const std::map<std::string, std::string> causes{
      {"", "not one whole JSON document"},
      {"{}\n{}\n", "not one whole JSON document"},
      {"{}", "not a report"},
      {std::string(9999, '[') + std::string(9999, ']'), "not a report"},
      {json_text(newer), "format 2"},
      {json_text(damaged), R"(rows[0].figures[0].low is the text "one", but must be a number)"},
      {json_text(twice), "duplicate key"},
      {json_text(saved_json()), "comes from perf-bench"}};
  for (const auto& [text, cause] : causes) {
    const auto read = read_saved(text, "perf-report");
    ASSERT_FALSE(read) << cause;
    EXPECT_THAT(read.error().message, testing::AllOf(testing::HasSubstr("saved.json: "), testing::HasSubstr(cause)));
  }
}

TEST(SavedReport, AnyValueOfTheWrongShapeIsNamed) {
  using Json = nlohmann::ordered_json;
  const std::vector<std::pair<std::string, std::string>> places{{"/format", "format"},
                                                                {"/tool", "tool"},
                                                                {"/meta", "meta"},
                                                                {"/meta/readers", "meta.readers"},
                                                                {"/rows", "rows"},
                                                                {"/rows/0", "rows[0]"},
                                                                {"/rows/0/scenario", "rows[0].scenario"},
                                                                {"/rows/0/figures", "rows[0].figures"},
                                                                {"/rows/0/figures/0", "figures[0]"},
                                                                {"/rows/0/figures/0/value", "figures[0].value"},
                                                                {"/rows/0/figures/0/samples", "figures[0].samples"},
                                                                {"/rows/0/figures/0/evidence", "figures[0].evidence"}};
  for (const auto& [pointer, name] : places) {
    for (const Json& wrong : {Json(), Json("1"), Json(true), Json(2.5), Json::array(), Json::object()}) {
      Json json = saved_json();
      Json& value = json[Json::json_pointer(pointer)];
      if (value.type() == wrong.type()) continue;
      value = wrong;
      const auto read = read_saved(json_text(json));
      ASSERT_FALSE(read) << pointer << " as " << wrong;
      EXPECT_THAT(read.error().message, testing::HasSubstr(name + " is "));
    }
  }
}

TEST(SavedReport, AFigureThatCannotBeIsRefused) {
  for (const auto& [key, value] : {std::pair{"samples", -7.0}, {"samples", 1e19}, {"low", 5.0}}) {
    auto json = saved_json();
    json["rows"][0]["figures"][0][key] = value;
    const auto read = read_saved(json_text(json));
    ASSERT_FALSE(read) << key;
    EXPECT_THAT(read.error().message, testing::HasSubstr(key));
  }
}

}  // namespace
}  // namespace pagewarm::compare
