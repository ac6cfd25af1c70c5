#include "trace/submission.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>

#include "trace/address.h"

namespace pagewarm::trace {
namespace {

using Submitted = simdjson::dom::element;

constexpr int max_submitted_depth = 32;
constexpr std::size_t max_submitted_path = 2048, max_submitted_text = 200;
constexpr double max_submitted_number = 1e13;
constexpr double max_ago_ms = 60'000;

/// The field without which an event says nothing.
template <class Event>
constexpr Text essential = requires { &Event::ms; } ? "ms" : (requires { &Event::wait; } ? "wait" : "");
template <>
constexpr Text essential<Resource> = "path";

bool is_nested_deeper(Submitted json, int limit) {
  if (!json.is_array() && !json.is_object()) return false;
  bool deeper = limit == 0;
  if (simdjson::dom::array array; !deeper && json.get(array) == simdjson::SUCCESS) {
    for (const Submitted inner : array) deeper = deeper || is_nested_deeper(inner, limit - 1);
  }
  if (simdjson::dom::object object; !deeper && json.get(object) == simdjson::SUCCESS) {
    for (const auto member : object) deeper = deeper || is_nested_deeper(member.value, limit - 1);
  }
  return deeper;
}

bool accept(Submitted json, bool& out) { return json.get(out) == simdjson::SUCCESS; }
bool accept(Submitted json, Text& out) { return json.get(out) == simdjson::SUCCESS; }

bool accept(Submitted json, double& out) {
  return json.get(out) == simdjson::SUCCESS && out >= 0 && out <= max_submitted_number;
}

bool accept(Submitted json, std::int64_t& out) {
  double number = 0;
  if (!accept(json, number) || number != std::floor(number)) return false;
  out = static_cast<std::int64_t>(number);
  return true;
}

template <class Value>
bool accept(Submitted json, std::optional<Value>& out) {
  Value value{};
  if (accept(json, value)) out = value;
  return out.has_value();
}

template <class Value>
std::optional<Value> submitted_member(Submitted event, Text name) {
  std::optional<Value> value;
  if (Submitted json; event[name].get(json) == simdjson::SUCCESS) accept(json, value);
  return value;
}

/// Without a query, or a URL's password.
std::string without_secrets(Text address) {
  std::string text(without_query(address));
  if (const std::size_t scheme = text.find("://"); scheme != Text::npos) {
    const std::size_t host = scheme + 3, at = text.rfind('@', text.find('/', host));
    if (at != Text::npos && at >= host) text.erase(host, at + 1 - host);
  }
  return text;
}

/// Writes one submitted event.
class EventWriter {
 public:
  EventWriter(Tracer& tracer, const Sender& sender, Submitted json) : tracer_(tracer), sender_(sender), json_(json) {}

  Result<> write() {
    if (sender_.kind == Sender::Kind::browser) {
      return write_one_of<Hello, Resource, View, Stall, Frames>("e", "hello, res, view, stall or frames");
    }
    source_ = submitted_member<Text>(json_, "src").value_or("").substr(0, max_submitted_text);
    if (source_.empty()) return fail(Fault::invalid, "needs src, the service's name");
    return write_one_of<Request, LoopLag, Scan, Scraper>("k", "req, loop, scan or scraper");
  }

 private:
  template <class Event>
  static constexpr Text label() {
    if constexpr (requires { Event::subkind; }) return Event::subkind;
    return Event::kind;
  }

  template <class... Events>
  Result<> write_one_of(Text key, Text choices) {
    const Text given = submitted_member<Text>(json_, key).value_or("");
    Result<> result;
    const bool is_known = ((given == label<Events>() && (result = write_as<Events>(), true)) || ...);
    return is_known ? result : fail(Fault::invalid, fmt::format("needs {}, which is {}", key, choices));
  }

  template <class Event>
  Result<> write_as() {
    Event event;
    FieldSet left_out;
    std::size_t place = 0;
    bool says_something = true;
    for_each_field(event, [&](const auto& field, auto& value) {
      const bool is_given = fill(field.name, value);
      left_out[place++] = !is_given;
      if (field.name == essential<Event>) says_something = is_given;
    });
    if (!says_something) return fail(Fault::invalid, fmt::format("has no usable {}", essential<Event>));

    const double ago_ms = std::min(submitted_member<double>(json_, "ago").value_or(0), max_ago_ms);
    tracer_.write_at(tracer_.now() - std::chrono::milliseconds(std::llround(ago_ms)), event, source_, left_out);
    return {};
  }

  template <class Value>
  bool fill(Text name, Value& value) {
    Submitted json;
    const bool is_given = json_[name].get(json) == simdjson::SUCCESS && accept(json, value);
    if constexpr (std::is_assignable_v<Value&, Text>) {
      const std::optional<Text> text = is_given ? std::optional<Text>(value) : std::nullopt;
      const std::optional<Text> kept = cleaned(name, text);
      value = kept.value_or("");
      return kept.has_value();
    }
    return is_given;
  }

  std::optional<Text> cleaned(Text name, std::optional<Text> text) {
    if (name == "user") return sender_.user.empty() ? std::nullopt : std::optional(sender_.user);
    if (!text) return std::nullopt;
    if (name != "path" && name != "endpoint") return text->substr(0, max_submitted_text);
    address_ = without_secrets(text->substr(0, max_submitted_path));
    if (sender_.mask != nullptr) address_ = sender_.mask(address_);
    return address_;
  }

  Tracer& tracer_;
  const Sender& sender_;
  Submitted json_;
  Text source_;
  std::string address_;  ///< What the event's `path` or `endpoint` points to.
};

}  // namespace

Result<Receipt> submit(Tracer& tracer, Text json, const Sender& sender) {
  if (json.starts_with("\xEF\xBB\xBF")) json.remove_prefix(3);
  simdjson::dom::parser parser;
  Submitted root;
  const simdjson::error_code error = parser.parse(json.data(), json.size()).get(root);
  if (error == simdjson::DEPTH_ERROR || (error == simdjson::SUCCESS && is_nested_deeper(root, max_submitted_depth))) {
    return fail(Fault::invalid, fmt::format("the JSON is nested deeper than the limit of {}", max_submitted_depth));
  }
  if (error != simdjson::SUCCESS)
    return fail(Fault::invalid, "the body is not valid JSON; expected an array of events");
  simdjson::dom::array events;
  if (root.get(events) != simdjson::SUCCESS) return fail(Fault::invalid, "expected an array of events, as in [{...}]");

  Receipt receipt;
  std::size_t index = 0;
  for (const Submitted event : events) {
    if (index >= sender.allowance) {
      ++receipt.past_allowance;
    } else if (const Result<> written = EventWriter(tracer, sender, event).write()) {
      ++receipt.written;
    } else if (receipt.skipped++ == 0) {
      receipt.first_problem = fmt::format("event {} {}", index, written.error().message);
    }
    ++index;
  }
  return receipt;
}

}  // namespace pagewarm::trace
