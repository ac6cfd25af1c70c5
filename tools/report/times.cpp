#include "tools/report/times.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <optional>
#include <utility>

#include "base/escape.h"
#include "base/text.h"

namespace pagewarm::report {
namespace {

namespace chrono = std::chrono;

constexpr double second_ms = 1000, minute_ms = 60 * second_ms, hour_ms = 60 * minute_ms, day_ms = 24 * hour_ms;

/// Takes pieces off the front of lower-case text.
struct Scanner {
  std::string_view rest;

  bool skip(char c) {
    if (!rest.starts_with(c)) return false;
    rest.remove_prefix(1);
    return true;
  }

  std::string_view take_while(std::string_view wanted) {
    const std::string_view taken = rest.substr(0, rest.find_first_not_of(wanted));
    rest.remove_prefix(taken.size());
    return taken;
  }

  [[nodiscard]] std::size_t digits_ahead() const { return Scanner{rest}.take_while("0123456789").size(); }

  std::optional<int> digits(std::size_t count) {
    if (digits_ahead() < count) return std::nullopt;
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return parse_number<int>(taken);
  }
};

std::optional<double> parse_age(Scanner text) {
  constexpr std::array<std::pair<std::string_view, double>, 6> units{
      {{"s", second_ms}, {"m", minute_ms}, {"min", minute_ms}, {"h", hour_ms}, {"d", day_ms}, {"w", 7 * day_ms}}};
  double age = 0;
  do {
    const auto count = parse_number<double>(text.take_while("0123456789."));
    text.take_while(" ");
    const auto* unit =
        std::ranges::find(units, text.take_while("smindhw"), [](const auto& entry) { return entry.first; });
    if (!count || unit == units.end()) return std::nullopt;
    age += *count * unit->second;
    text.take_while(" ");
  } while (!text.rest.empty());
  return age;
}

/// From the first day named up to the day after the last: a week or a month is several.
struct Days {
  chrono::sys_days first, after;
};

std::optional<Days> parse_week(Scanner& text, chrono::year year) {
  const auto week = text.digits(2);
  text.skip('-');
  const auto day = text.digits(1);
  if (!week || *week < 1 || *week > 53 || day == 0 || day > 7) return std::nullopt;
  const chrono::sys_days fourth = year / 1 / 4;
  const auto monday = fourth - (chrono::weekday(fourth) - chrono::Monday) + chrono::weeks(*week - 1);
  return Days{monday + chrono::days(day.value_or(1) - 1), monday + chrono::days(day.value_or(7))};
}

std::optional<Days> parse_date(Scanner& text) {
  const auto number = text.digits(4);
  if (!number) return std::nullopt;
  const chrono::year year(*number);
  const bool extended = text.skip('-');
  if (text.skip('w')) return parse_week(text, year);
  if (text.digits_ahead() == 3) {
    const auto day = chrono::sys_days(year / 1 / 1) + chrono::days(*text.digits(3) - 1);
    if (chrono::year_month_day(day).year() != year) return std::nullopt;
    return Days{day, day + chrono::days(1)};
  }
  const auto month = year / text.digits(2).value_or(0);
  if (extended && text.rest.empty() && month.ok()) return Days{month / 1, (month + chrono::months(1)) / 1};
  text.skip('-');
  const auto date = month / text.digits(2).value_or(0);
  if (!date.ok()) return std::nullopt;
  return Days{date, chrono::sys_days(date) + chrono::days(1)};
}

/// "18", "18:30", "183005.25": a time of day or a zone's offset. Its last part may have a fraction.
std::optional<double> parse_clock(Scanner& text) {
  double ms = 0, unit = 0;
  for (const double next_unit : {hour_ms, minute_ms, second_ms}) {
    const bool colon = unit != 0 && text.skip(':');
    const auto part = text.digits(2);
    if (!part && (colon || unit == 0)) return std::nullopt;
    if (!part) break;
    if (*part > (next_unit == second_ms ? 60 : 59)) return std::nullopt;
    unit = next_unit;
    ms += *part * unit;
  }
  if (text.skip('.') || text.skip(',')) {
    ms += parse_number<double>("0." + std::string(text.take_while("0123456789"))).value_or(0) * unit;
  }
  return ms <= day_ms ? std::optional(ms) : std::nullopt;
}

std::optional<double> parse_iso(Scanner text, Edge edge) {
  const auto days = parse_date(text);
  if (!days) return std::nullopt;
  const auto in_ms = [](chrono::sys_days day) { return static_cast<double>(day.time_since_epoch().count()) * day_ms; };
  if (text.rest.empty()) return in_ms(edge == Edge::start ? days->first : days->after);
  const auto time = text.skip('t') || text.skip(' ') ? parse_clock(text) : std::nullopt;
  if (!time) return std::nullopt;
  text.skip(' ');
  if (text.rest.empty() || text.rest == "z" || text.rest == "utc") return in_ms(days->first) + *time;
  const bool east = text.skip('+');
  const auto offset = east || text.skip('-') ? parse_clock(text) : std::nullopt;
  if (!offset || !text.rest.empty()) return std::nullopt;
  return in_ms(days->first) + *time + (east ? -*offset : *offset);
}

}  // namespace

Result<std::int64_t> parse_time(std::string_view text, Edge edge, std::int64_t now) {
  const std::string lower = lower_ascii(trimmed(text));
  if (const auto instant = parse_iso({lower}, edge)) return std::llround(*instant);
  if (const auto age = parse_age({lower})) return std::llround(std::max(static_cast<double>(now) - *age, 0.0));
  return fail(Fault::invalid, fmt::format("\"{}\" is not a time. Give one like 2026-10-29T18:00Z, a date like "
                                          "2026-10-29, or an age like 30m, 2h or 7d.",
                                          printable(text)));
}

std::string clock_text(std::int64_t t) {
  const chrono::sys_time<chrono::milliseconds> time{chrono::milliseconds(t)};
  const chrono::year_month_day date = chrono::floor<chrono::days>(time);
  const chrono::hh_mm_ss clock(time - chrono::sys_days(date));
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, clock.hours().count(), clock.minutes().count(), clock.seconds().count());
}

std::string iso_text(std::int64_t t) {
  std::string text = clock_text(t);
  text[text.find(' ')] = 'T';
  return fmt::format("{}.{:03}Z", text, (t % 1000 + 1000) % 1000);
}

}  // namespace pagewarm::report
