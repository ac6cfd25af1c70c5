#include "daemon/api/status.h"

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
  field("retention", status.retention);
  field("health", status.health);
  field("running", status.running);
  field("queued", status.queued);
  field("stuck", status.stuck);
  field("refused", status.refused);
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

void fields(Status& status, auto field) {
  field("version", status.version);
  field("uptimeS", status.uptime_s);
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
}

Status as_seen_by(Status status, std::string_view user, bool is_first_user) {
  if (user.empty()) return status;
  const auto is_hidden = [&](const auto& each) { return each.user.empty() ? !is_first_user : each.user != user; };
  std::erase_if(status.readers, is_hidden);
  if (!is_first_user && status.watch.last_seen) status.watch.last_seen = "(not shown)";
  return status;
}

std::string to_json(const Status& status) { return json_of(status); }

Result<Status> parse_status(std::string_view json) { return parse_as<Status>(json, "pagewarmd's status"); }

}  // namespace pagewarm::api
