// The body of POST /api/client and POST /api/events.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/escape.h"
#include "daemon/proxy/mask.h"
#include "tests/fuzz/targets.h"
#include "trace/submission.h"

namespace pagewarm::fuzz {
namespace {

constexpr std::int64_t submitted_at_ms = 1'800'000'000'000;

void check_submitted_line(const std::string& line, const trace::Sender& sender) {
  constexpr std::size_t max_bytes = 20 << 10;
  require(line.size() <= max_bytes, "a line is of bounded length");
  const auto event = nlohmann::json::parse(line, nullptr, false);
  require(event.is_object(), "an accepted event is one line of valid JSON");

  const std::int64_t age_ms = submitted_at_ms - event.at("t").get<std::int64_t>();
  require(age_ms >= 0 && age_ms <= 60'000, "an event is dated within the last minute");
  const bool from_browser = sender.kind == trace::Sender::Kind::browser;
  require((event.at("k") == "client") == from_browser && event.contains("src") != from_browser,
          "no sender passes for the daemon, or for the other kind of sender");
  require(!event.contains("user") || event.at("user") == std::string(sender.user), "no sender names another user");
  for (const auto& value : event) {
    require(value.is_string() || value.is_boolean() || (value.is_number() && value >= 0),
            "a field is text, a truth or a number that is not negative");
  }
}

bool writes_any(std::string_view body, const trace::Sender& sender) {
  trace::Tracer tracer({.now = [] { return trace::WallTime(std::chrono::milliseconds(submitted_at_ms)); }});
  tracer.set_on(true);
  std::ignore = tracer.take();
  const Result<trace::Receipt> receipt = trace::submit(tracer, body, sender);
  const std::vector<std::string> lines = tracer.take_lines();
  require(lines.size() == (receipt ? receipt->written : 0), "each accepted event is one line, and nothing else is");
  if (!receipt) return false;

  require(receipt->written + receipt->skipped <= sender.allowance, "no more are looked at than are allowed");
  require(receipt->first_problem.empty() == (receipt->skipped == 0), "a skipped event is explained");
  require(printable(receipt->first_problem) == receipt->first_problem, "the explanation is fit for a log");
  for (const std::string& line : lines) check_submitted_line(line, sender);
  return !lines.empty();
}

}  // namespace

bool events(std::string_view body) {
  using Kind = trace::Sender::Kind;
  const bool as_browser = writes_any(body, {Kind::browser, "reader", 8, proxy::mask_keys});
  const bool as_service = writes_any(body, {Kind::service, "", 8});
  return as_browser || as_service;
}

}  // namespace pagewarm::fuzz
