#include "trace/reader/line_parser.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/escape.h"
#include "base/text.h"
#include "trace/events.h"
#include "trace/line.h"

namespace pagewarm::trace {
namespace {

// From the members of a JSON object to the fields of an event, by the event's schema.

/// One key and its value. Nulls, arrays and objects are in no schema, and never become members.
struct Member {
  enum class Type { number, text, boolean };

  const char* key;  ///< Ends at a quote, with room after it for a comparison with any field's name.
  Type type;
  double number;  ///< Also a boolean's 0 or 1.
  Text text;

  [[nodiscard]] bool is(Text name) const {
    return key[name.size()] == '"' && std::memcmp(key, name.data(), name.size()) == 0;
  }

  /// Each is false if the value is of no use as that type. Any may be quoted, and booleans may be 0 and 1.
  bool read(double& value) const {
    if (type == Type::text) {
      const auto quoted = parse_number<double>(text);
      if (!quoted || !std::isfinite(*quoted)) return false;
      value = *quoted;
    } else if (type == Type::number) {
      value = number;
    }
    return type != Type::boolean;
  }

  bool read(std::int64_t& value) const {
    double exact = 0;
    if (!read(exact)) return false;
    value = static_cast<std::int64_t>(std::clamp(exact, -1e18, 1e18));
    return true;
  }

  bool read(bool& value) const {
    if (type == Type::text && text != "true" && text != "false") return false;
    value = type == Type::text ? text == "true" : number != 0;
    return true;
  }

  bool read(Text& value) const {
    if (type == Type::text) value = text;
    return type == Type::text;
  }

  template <class Value>
  bool read(std::optional<Value>& value) const {
    if (!read(value.emplace())) value.reset();
    return value.has_value();
  }
};

/// Returns the fields that got no value. Members that come in the schema's order, as the daemon writes them, cost one
/// comparison each.
template <class Event>
FieldSet fill(Event& event, std::span<const Member> members) {
  static constexpr auto fields = Event::fields();
  auto next = members.begin();
  FieldSet missing = ~FieldSet();
  const auto take = [&](const auto& field, std::size_t place) {
    if (next == members.end() || !next->is(field.name)) return;
    if (next->read(event.*field.member)) missing[place] = false;
    ++next;
  };
  while (next != members.end()) {
    const auto before = next;
    std::size_t place = 0;
    std::apply([&](const auto&... field) { (take(field, place++), ...); }, fields);
    if (next == before) ++next;
  }
  return missing;
}

namespace json = simdjson::ondemand;

static_assert(Chunk::padding >= simdjson::SIMDJSON_PADDING);

/// The year 10000. Later times, and earlier ones than 1970, are damage.
constexpr std::int64_t end_of_time = 253'402'300'800'000;

/// How many events one damaged line may yield. It keeps the work on a line linear.
constexpr int max_salvages = 4;

/// What every line has, whatever its kind.
struct Envelope {
  std::optional<std::int64_t> t;
  Text kind, subkind, source;

  /// False if `member` belongs to the event itself.
  bool take(const Member& member) {
    // One comparison turns most members away, since few other names are one letter long.
    if (member.key[1] != '"') return member.is("src") && member.read(source);
    if (member.is("t")) return member.read(t);
    if (member.is("k")) return member.read(kind);
    return member.is("e") && member.read(subkind);
  }
};

template <class Event>
bool is_named(Text kind, Text subkind) {
  if constexpr (requires { Event::subkind; }) {
    if (subkind != Event::subkind) return false;
  }
  return kind == Event::kind;
}

template <class Event>
bool make_if_named(AnyEvent& event, FieldSet& missing, const Envelope& envelope, std::span<const Member> members) {
  if (!is_named<Event>(envelope.kind, envelope.subkind)) return false;
  missing = fill(event.emplace<Event>(), members);
  return true;
}

template <class... Events>
void make_event(std::variant<std::monostate, Events...>& event, FieldSet& missing, const Envelope& envelope,
                std::span<const Member> members) {
  if (!(make_if_named<Events>(event, missing, envelope, members) || ...)) event = std::monostate{};
}

/// False for a value of a type that no field has.
bool read_value(json::value value, Member& member) {
  json::json_type type{};
  if (value.type().get(type) != simdjson::SUCCESS) return false;
  if (type == json::json_type::number) {
    member.type = Member::Type::number;
    return value.get_double().get(member.number) == simdjson::SUCCESS;
  }
  if (type == json::json_type::string) {
    member.type = Member::Type::text;
    return value.get_string().get(member.text) == simdjson::SUCCESS;
  }
  bool truth = false;
  if (type != json::json_type::boolean || value.get_bool().get(truth) != simdjson::SUCCESS) return false;
  member.type = Member::Type::boolean;
  member.number = truth ? 1 : 0;
  return true;
}

/// Reads a line that is laid out as `append_line` does it, with no escape, sign or exponent, in a third of the time
/// that a general parser takes. It gives up on any other line. Padding must follow the text.
class PlainLine {
 public:
  /// Flattened, so that each name is compared as a constant. Nothing matches past the closing brace.
  [[gnu::flatten]] static bool read(Text text, Line& line) {
    if (!text.ends_with('}')) return false;
    PlainLine plain(text);
    Text kind, subkind;
    line.source = {};
    if (!plain.skip("{\"t\":") || !plain.value(line.t) || line.t >= end_of_time) return false;
    if (!plain.skip(",\"k\":") || !plain.value(kind) || (plain.skip(",\"e\":") && !plain.value(subkind))) return false;
    const auto read_any = [&]<class... Events>(const std::variant<std::monostate, Events...>& /*any*/) {
      return ((is_named<Events>(kind, subkind) && plain.fields(line.event.emplace<Events>(), line.missing)) || ...);
    };
    return read_any(line.event) && (!plain.skip(",\"src\":") || plain.value(line.source)) && plain.at_ == plain.brace_;
  }

 private:
  explicit PlainLine(Text text) : at_(text.data()), brace_(&text.back()) {}

  bool skip(Text literal) {
    if (std::memcmp(at_, literal.data(), literal.size()) != 0) return false;
    at_ += literal.size();
    return true;
  }

  template <std::size_t place = 0, class Event>
  bool fields(Event& event, FieldSet& missing) {
    if constexpr (place == 0) missing.set();
    if constexpr (place < std::tuple_size_v<decltype(Event::fields())>) {
      constexpr auto field = std::get<place>(fields_of<Event>);
      const char* const before = at_;
      if (skip(",\"") && skip(field.name) && skip("\":")) {
        if (!value(event.*field.member)) return false;
        missing[place] = false;
      } else {
        at_ = before;
      }
      return fields<place + 1>(event, missing);
    }
    return true;
  }

  bool value(bool& truth) { return (truth = skip("true")) || skip("false"); }

  // A double holds 15 digits exactly, so one division gives the nearest to the decimal.
  bool value(double& number) {
    static constexpr std::array powers_of_ten{1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};
    std::int64_t whole = 0;
    if (!value(whole)) return false;
    auto all = static_cast<std::uint64_t>(whole);
    const bool has_fraction = skip(".");
    const std::size_t decimals = has_fraction ? digits(all) : 0;
    if (has_fraction && (decimals == 0 || decimals >= powers_of_ten.size() || whole >= 1'000'000'000)) return false;
    number = static_cast<double>(static_cast<std::int64_t>(all)) / powers_of_ten[decimals];
    return true;
  }

  bool value(std::int64_t& number) {
    const bool is_zero = *at_ == '0';
    std::uint64_t whole = 0;
    const std::size_t count = digits(whole);
    number = static_cast<std::int64_t>(whole);
    return count > 0 && count <= (is_zero ? 1U : 15U);
  }

  [[gnu::noinline]] bool value(Text& text) {
    if (!skip("\"")) return false;
    const char* end = at_;
    unsigned all_bits = 0;
    for (; end != brace_ && *end != '"'; ++end) {
      const auto byte = static_cast<unsigned char>(*end);
      if (byte < ' ' || byte == '\\') return false;
      all_bits |= byte;
    }
    text = {std::exchange(at_, end), end};
    return skip("\"") && (all_bits < 0x80 || simdjson::validate_utf8(text));
  }

  template <class Value>
  bool value(std::optional<Value>& optional) {
    return value(optional.emplace());
  }

  /// Appends them to `number`, and says how many there were.
  std::size_t digits(std::uint64_t& number) {
    const char* end = at_;
    for (; *end >= '0' && *end <= '9'; ++end) number = number * 10 + static_cast<unsigned>(*end - '0');
    return static_cast<std::size_t>(end - std::exchange(at_, end));
  }

  const char* at_;
  const char* brace_;
};

Text without_decoration(Text line) {
  constexpr Text byte_order_mark = "\xef\xbb\xbf";
  while (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  return trimmed(line);
}

}  // namespace

class LineParser::Implementation {
 public:
  explicit Implementation(Sink sink) : sink_(std::move(sink)) {}

  LineCounts parse(const Chunk& chunk) {
    counts_ = {};
    for (Text rest(chunk.bytes.data(), chunk.size); !rest.empty();) {
      const Text line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      if (!deliver(line) && !salvage(line)) ++counts_.skipped;
    }
    return counts_;
  }

 private:
  /// Passes on `text` if it is exactly one event. Padding must follow it.
  bool deliver(Text text) {
    if (text.size() > max_line_bytes || !(PlainLine::read(text, line_) || read_any_line(text))) return false;
    ++counts_.read;
    sink_(line_);
    return true;
  }

  bool read_any_line(Text text) {
    Envelope envelope;
    if (!read_object(text, envelope)) return false;
    if (!envelope.t || *envelope.t < 0 || *envelope.t >= end_of_time || envelope.kind.empty()) return false;
    line_.t = *envelope.t;
    line_.source = envelope.source;
    make_event(line_.event, line_.missing, envelope, members_);
    if (std::holds_alternative<std::monostate>(line_.event)) {
      const std::string kind = lower_ascii(trimmed(envelope.kind)), subkind = lower_ascii(trimmed(envelope.subkind));
      make_event(line_.event, line_.missing, {.kind = kind, .subkind = subkind}, members_);
    }
    return true;
  }

  bool read_object(Text text, Envelope& envelope) {
    json::document document;
    json::object object;
    if (parser_.iterate(text.data(), text.size(), text.size() + Chunk::padding).get(document) != simdjson::SUCCESS ||
        document.get_object().get(object) != simdjson::SUCCESS) {
      return false;
    }
    members_.clear();
    for (auto entry : object) {
      if (entry.error() != simdjson::SUCCESS) return false;
      json::field field = std::move(entry).value_unsafe();
      Member& member = members_.emplace_back();
      member.key = field.key().raw();
      if (!read_value(field.value(), member) || envelope.take(member)) members_.pop_back();
    }
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  }

  /// Reads what it can of a line that is not one clean event. True if nothing was lost.
  bool salvage(Text line) {
    bool whole = line.find('\0') == Text::npos;
    while (!line.empty()) {
      const Text part = line.substr(0, line.find_first_of(Text("\0\r", 2)));
      line.remove_prefix(std::min(part.size() + 1, line.size()));
      if (part.size() > max_line_bytes || !salvage_part(without_decoration(part))) whole = false;
    }
    return whole;
  }

  bool salvage_part(Text part) {
    if (part.empty()) return true;
    // Other programs write file names in whatever encoding they found them.
    std::string mended = valid_utf8(part);
    const std::size_t size = mended.size();
    mended.append(Chunk::padding, ' ');
    Text rest(mended.data(), size);
    if (deliver(rest)) return true;
    // A writer that restarts after a crash may begin its next line on the end of a torn one.
    std::size_t start = rest.size();
    for (int tries = 0; tries < max_salvages && start > 0; ++tries) {
      start = rest.rfind("{\"", start - 1);
      if (start == Text::npos) break;
      if (deliver(rest.substr(start))) rest = rest.substr(0, start);
    }
    return rest.empty();
  }

  Sink sink_;
  json::parser parser_;
  std::vector<Member> members_;
  Line line_;
  LineCounts counts_;
};

LineParser::LineParser(Sink sink) : implementation_(std::make_unique<Implementation>(std::move(sink))) {}

LineParser::~LineParser() = default;

LineCounts LineParser::parse(const Chunk& chunk) { return implementation_->parse(chunk); }

}  // namespace pagewarm::trace
