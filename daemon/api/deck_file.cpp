#include "daemon/api/deck_file.h"

#include "daemon/api/shape.h"

namespace pagewarm::api {

void fields(DeckFile::Place& place, auto field) {
  field("chapter", place.chapter);
  field("location", place.location);
  field("client", place.client);
  field("user", place.user);
  field("page", place.page);
  field("paceMs", place.pace_ms);
  field("swallowsAhead", place.swallows_ahead);
  field("added", place.added);
  field("readAt", place.read_at);
  field("userRemoved", place.user_removed);
}

void fields(DeckFile::Mount& mount, auto field) {
  field("point", mount.point);
  field("wakeMs", mount.wake_ms);
}

void fields(DeckFile::Totals& totals, auto field) {
  field("since", totals.since);
  field("hits", totals.hits);
  field("misses", totals.misses);
  field("warmedBytes", totals.warmed_bytes);
  field("wastedBytes", totals.wasted_bytes);
  field("savedMs", totals.saved_ms);
  field("wakeUpsHidden", totals.wake_ups_hidden);
}

void fields(DeckFile& file, auto field) {
  field("format", file.format);
  field("totals", file.totals);
  field("places", file.places);
  field("mounts", file.mounts);
}

Result<DeckFile> parse_deck_file(std::string_view json) {
  Result<DeckFile> file = parse_as<DeckFile>(json, "the deck and the totals");
  return file && file->format != 1 ? fail(Fault::invalid, "its format is not known") : file;
}

}  // namespace pagewarm::api
