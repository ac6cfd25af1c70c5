#include "daemon/api/saved_page.h"

#include "daemon/api/shape.h"

namespace pagewarm::api {

void fields(SavedPage& saved, auto field) {
  field("page", saved.page);
  field("url", saved.url);
  field("number", saved.number);
  field("pages", saved.pages);
  field("offset", saved.offset);
  field("wide", saved.wide);
  field("measuredFrom", saved.measured_from);
  field("savedAt", saved.saved_at);
  field("chapter", saved.chapter);
  field("chapterUrl", saved.chapter_url);
}

void fields(SavedPages& saved, auto field) {
  field("recent", saved.recent);
  field("chapters", saved.chapters);
}

void fields(PageChoice& choice, auto field) {
  field("page", choice.page);
  field("url", choice.url);
  field("number", choice.number);
  field("offset", choice.offset);
  field("wide", choice.wide);
  field("measuredFrom", choice.measured_from);
  field("savedAt", choice.saved_at);
}

std::string to_json(const SavedPage& saved) { return json_of(saved); }
std::string to_json(const SavedPages& saved) { return json_of(saved); }

Result<PageChoice> parse_page_choice(std::string_view json) {
  constexpr std::string_view expected = R"(a page's name, as in {"page": "001.jpg"})";
  Result<PageChoice> choice = parse_as<PageChoice>(json, expected);
  if (choice && !choice->page && !choice->url) {
    return fail(Fault::invalid, fmt::format("no page is named; expected {}", expected));
  }
  if (choice && choice->offset && (*choice->offset < 0 || *choice->offset > 1)) {
    return fail(Fault::invalid, "offset must be a share of the page's height, from 0 to 1");
  }
  constexpr std::size_t max_wide = 1000;
  if (choice && choice->wide.size() > max_wide) {
    choice->wide.resize(max_wide);
    choice->measured_from.reset();
  }
  return choice;
}

}  // namespace pagewarm::api
