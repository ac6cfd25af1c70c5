#include "daemon/api/status.h"

#include "base/numbers.h"
#include "daemon/api/shape.h"

namespace pagewarm::api {

void fields(TraceStatus& status, auto field) {
  field("on", status.on);
  field("forced", status.forced);
  field("folder", status.folder);
  field("lines", status.lines);
  field("dropped", status.dropped);
}

void fields(ReaderStatus& status, auto field) {
  field("id", status.id);
  field("source", status.source);
  field("chapter", status.chapter);
  field("page", status.page);
  field("pages", status.pages);
  field("percent", status.percent);
  field("exact", status.exact);
  field("leadPages", status.lead_pages);
  field("leadBytes", status.lead_bytes);
  field("idleS", status.idle_s);
}

void fields(ReadAheadStatus& status, auto field) {
  field("on", status.on);
  field("queue", status.queue);
  field("inFlight", status.in_flight);
  field("width", status.width);
  field("hits", status.hits);
  field("misses", status.misses);
  field("hitRate", status.hit_rate);
  field("warmedBytes", status.warmed_bytes);
  field("wastedBytes", status.wasted_bytes);
  field("budgetBytes", status.budget_bytes);
  field("unreadBytes", status.unread_bytes);
  field("heldFiles", status.held_files);
  field("deckBudgetBytes", status.deck_budget_bytes);
  field("deckHeldBytes", status.deck_held_bytes);
  field("deckWantedBytes", status.deck_wanted_bytes);
  field("deckLeftOut", status.deck_left_out);
  field("descriptorLimit", status.descriptor_limit);
  field("deckDescriptors", status.deck_descriptors);
  field("deckProblem", status.deck_problem);
}

void fields(RootStatus& status, auto field) {
  field("folder", status.folder);
  field("state", status.state);
  field("problem", status.problem);
  field("series", status.series);
  field("chapters", status.chapters);
}

void fields(MountStatus& status, auto field) {
  field("point", status.point);
  field("type", status.type);
  field("branches", status.branches);
  field("retention", status.retention);
  field("health", status.health);
  field("running", status.running);
  field("queued", status.queued);
  field("stuck", status.stuck);
  field("refused", status.refused);
  field("helps", status.helps);
  field("advice", status.advice);
  field("seesCache", status.sees_cache);
  field("holds", status.holds);
}

void fields(WatchStatus& status, auto field) {
  field("on", status.on);
  field("watches", status.watches);
  field("overflows", status.overflows);
  field("sweeps", status.sweeps);
  field("seen", status.seen);
  field("lastSeen", status.last_seen);
  field("lastSeenS", status.last_seen_s);
  field("problem", status.problem);
}

void fields(ServerStatus& server, auto field) {
  field("kind", server.kind);
  field("url", server.url);
  field("users", server.users);
  field("places", server.places);
  field("unmapped", server.unmapped);
  field("unmappedExample", server.unmapped_example);
  field("askedS", server.asked_s);
  field("problem", server.problem);
}

void fields(PlaceStatus& place, auto field) {
  field("series", place.series);
  field("chapter", place.chapter);
  field("page", place.page);
  field("percent", place.percent);
  field("seconds", place.seconds);
  field("exact", place.exact);
  field("source", place.source);
  field("reason", place.reason);
  field("viewer", place.viewer);
  field("bytes", place.bytes);
  field("held", place.held);
  field("idleS", place.idle_s);
  field("added", place.added);
  field("problem", place.problem);
}

void fields(Totals& totals, auto field) {
  field("since", totals.since);
  field("hits", totals.hits);
  field("misses", totals.misses);
  field("warmedBytes", totals.warmed_bytes);
  field("wastedBytes", totals.wasted_bytes);
  field("savedMs", totals.saved_ms);
  field("wakeUpsHidden", totals.wake_ups_hidden);
  field("wakeUpsCaused", totals.wake_ups_caused);
  field("starts", totals.starts);
  field("startsWaited", totals.starts_waited);
}

void fields(Status& status, auto field) {
  field("version", status.version);
  field("uptimeS", status.uptime_s);
  field("started", status.started);
  field("ready", status.ready);
  field("connections", status.connections);
  field("readCalls", status.read_calls);
  field("readBytes", status.read_bytes);
  field("trace", status.trace);
  field("readers", status.readers);
  field("readAhead", status.read_ahead);
  field("roots", status.roots);
  field("storage", status.storage);
  field("watch", status.watch);
  field("servers", status.servers);
  field("wakeDisks", status.wake_disks);
  field("deck", status.deck);
  field("leftOut", status.left_out);
  field("totals", status.totals);
  field("hiddenReaders", status.hidden_readers);
  field("hiddenPlaces", status.hidden_places);
}

std::string unmapped_text(const ServerStatus& server) {
  return fmt::format(
      "{} lists {} not found in the library{}: add the folder to the library, or say where it is with --path-map "
      "THEIRS=OURS (PATH_MAP)",
      server.kind, counted(server.unmapped, "file that was", "files that were"),
      server.unmapped_example ? ", such as " + *server.unmapped_example : "");
}

Status as_seen_by(Status status, std::string_view user, bool is_first_user) {
  const auto is_hidden = [&](const auto& each) { return !may_see(user, is_first_user, each.user); };
  status.hidden_readers = std::erase_if(status.readers, is_hidden);
  status.hidden_places = std::erase_if(status.deck, is_hidden);
  std::erase_if(status.left_out, is_hidden);
  if (status.watch.last_seen && !may_see(user, is_first_user, "")) status.watch.last_seen = "(not shown)";
  for (ServerStatus& server : status.servers) {
    if (!may_see(user, is_first_user, "")) server.unmapped_example.reset();
  }
  return status;
}

std::string to_json(const Status& status) { return json_of(status); }

std::string deck_to_json(const Status& status) {
  const ReadAheadStatus& ahead = status.read_ahead;
  return fmt::format(R"({{"deck":{},"leftOut":{},"heldBytes":{},"wantedBytes":{},"budgetBytes":{}}})",
                     json_of(status.deck), json_of(status.left_out), ahead.deck_held_bytes, ahead.deck_wanted_bytes,
                     ahead.deck_budget_bytes);
}

Result<Status> parse_status(std::string_view json) { return parse_as<Status>(json, "pagewarmd's status"); }

}  // namespace pagewarm::api
