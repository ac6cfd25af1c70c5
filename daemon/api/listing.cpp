#include "daemon/api/listing.h"

#include "daemon/api/shape.h"

namespace pagewarm::api {

void fields(Listing::Entry& entry, auto field) {
  field("name", entry.name);
  field("url", entry.url);
  field("type", entry.type);
  field("size", entry.size);
}

void fields(Listing& listing, auto field) {
  field("path", listing.path);
  field("entries", listing.entries);
  field("next", listing.next);
  field("nextUrl", listing.next_url);
  field("seriesUrl", listing.series_url);
}

void fields(SeriesListing& listing, auto field) {
  fields(static_cast<Listing&>(listing), field);
  field("complete", listing.is_complete);
}

void fields(BrokenChapter& chapter, auto field) {
  field("error", chapter.error);
  field("next", chapter.next);
  field("nextUrl", chapter.next_url);
}

void fields(Position& position, auto field) {
  field("path", position.path);
  field("url", position.url);
  field("reader", position.reader);
}

std::string to_json(const Listing& listing) { return json_of(listing); }

std::string to_json(const SeriesListing& listing) { return json_of(listing); }

std::string to_json(const BrokenChapter& chapter) { return json_of(chapter); }

Result<Listing> parse_listing(std::string_view json) { return parse_as<Listing>(json, "a listing from pagewarmd"); }

Result<Position> parse_position(std::string_view json) {
  constexpr std::string_view example = R"({"path": "Series/Chapter 1/3.jpg", "reader": "any name"})";
  Result<Position> position = parse_as<Position>(json, example);
  if (position && !position->path && !position->url) {
    return fail(Fault::invalid, fmt::format("there is no path; expected {}", example));
  }
  return position;
}

}  // namespace pagewarm::api
