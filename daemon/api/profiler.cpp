#include "daemon/api/profiler.h"

#include <fmt/core.h>

#include "base/escape.h"
#include "base/text.h"
#include "daemon/api/shape.h"

namespace pagewarm::api {

void fields(SessionOptions& options, auto field) {
  field("intervalMs", options.interval_ms);
  field("spans", options.spans);
  field("markers", options.markers);
  field("process", options.process);
}

void fields(ProfilerState& state, auto field) {
  field("mode", state.mode);
  field("session", state.session);
  field("recording", state.recording);
  field("options", state.options);
  field("listeners", state.listeners);
  field("cursor", state.cursor);
}

void fields(Sample& sample, auto field) {
  field("seq", sample.seq);
  field("t", sample.t);
  field("kind", sample.kind);
  field("category", sample.category);
  field("name", sample.name);
  field("ms", sample.ms);
  field("count", sample.count);
  field("bytes", sample.bytes);
  field("note", sample.note);
  field("values", sample.values);
}

void fields(Samples& page, auto field) {
  field("samples", page.samples);
  field("cursor", page.cursor);
  field("missed", page.missed);
}

void fields(Hotspot& hotspot, auto field) {
  field("category", hotspot.category);
  field("name", hotspot.name);
  field("count", hotspot.count);
  field("p50", hotspot.p50);
  field("p95", hotspot.p95);
  field("max", hotspot.max);
  field("bytes", hotspot.bytes);
}

void fields(Capabilities::Lack& lack, auto field) {
  field("name", lack.name);
  field("reason", lack.reason);
}

void fields(Capabilities& capabilities, auto field) {
  field("available", capabilities.available);
  field("unavailable", capabilities.unavailable);
}

void fields(Hotspots& table, auto field) { field("hotspots", table.hotspots); }
void fields(ModeChange& change, auto field) { field("mode", change.mode); }
void fields(Mark& mark, auto field) { field("note", mark.note); }
void fields(TraceSwitch& change, auto field) { field("on", change.on); }

namespace {

void leave_out_nulls(Json& json) {
  if (!json.is_structured()) return;
  for (auto member = json.begin(); member != json.end();) {
    leave_out_nulls(*member);
    member = member->is_null() ? json.erase(member) : std::next(member);
  }
}

}  // namespace

template <class Shape>
std::string Wire<Shape>::write(const Shape& shape) {
  Json json = encode(shape);
  leave_out_nulls(json);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <class Shape>
Result<Shape> Wire<Shape>::read(std::string_view json) {
  if constexpr (std::is_same_v<Shape, TraceSwitch>) {
    return parse_as<Shape>(json, R"({"on":true} or {"on":false})");
  } else {
    return parse_as<Shape>(json, "the shape " + write({}));
  }
}

template struct Wire<SessionOptions>;
template struct Wire<ProfilerState>;
template struct Wire<Sample>;
template struct Wire<Samples>;
template struct Wire<Hotspots>;
template struct Wire<Capabilities>;
template struct Wire<ModeChange>;
template struct Wire<Mark>;
template struct Wire<TraceSwitch>;

std::string_view name_of(Mode mode) {
  if (mode == Mode::off) return "off";
  return mode == Mode::full ? "full" : "signpost";
}

Result<Mode> parse_mode(std::string_view name) {
  for (const Mode mode : {Mode::off, Mode::signpost, Mode::full}) {
    if (equal_ignoring_case(name, name_of(mode))) return mode;
  }
  return fail(Fault::invalid,
              fmt::format("\"{}\" is not a mode; use off, signpost or full", printable(name.substr(0, 40))));
}

std::string describe(const Sample& sample) {
  std::string line = fmt::format("{:<9}", printable(sample.category.value_or(sample.kind)));
  if (sample.values) {
    for (const auto& [name, value] : *sample.values) line += fmt::format("{} {:.10g}  ", printable(name), value);
  } else {
    line += fmt::format("{:<16}", printable(sample.name.value_or("")));
    if (sample.ms) line += fmt::format("{:>10.2f} ms", *sample.ms);
    if (sample.count) line += fmt::format("{:>10} x ", *sample.count);
    if (sample.bytes) line += fmt::format("{:>10}", human_bytes(*sample.bytes));
    if (sample.note) line += printable(*sample.note);
  }
  return std::string(trimmed(line));
}

}  // namespace pagewarm::api
