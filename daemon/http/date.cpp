#include "daemon/http/date.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>

namespace pagewarm::http {

// Not gmtime and strftime: they take a lock, and read the time zone's file on first use.
std::string format_date(std::int64_t time) {
  using namespace std::chrono;
  constexpr std::string_view weekdays = "SunMonTueWedThuFriSat";
  constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
  constexpr std::int64_t end_of_9999 = 253'402'300'799;

  const sys_seconds moment{seconds{std::clamp<std::int64_t>(time, 0, end_of_9999)}};
  const sys_days day = floor<days>(moment);
  const year_month_day date{day};
  const hh_mm_ss clock{moment - day};
  return fmt::format("{}, {:02} {} {} {:02}:{:02}:{:02} GMT", weekdays.substr(weekday{day}.c_encoding() * 3, 3),
                     unsigned{date.day()}, months.substr((unsigned{date.month()} - 1) * 3, 3), int{date.year()},
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count());
}

std::optional<std::int64_t> parse_date(std::string_view text) {
  using namespace std::chrono;
  constexpr std::array forms{"%a, %d %b %Y %H:%M:%S GMT", "%a, %d-%b-%y %H:%M:%S GMT", "%a %b %d %H:%M:%S %Y"};
  const std::string terminated{text};
  for (const char* form : forms) {
    std::tm parts{};
    const char* end = ::strptime(terminated.c_str(), form, &parts);
    if (end != terminated.c_str() + terminated.size()) continue;
    const year_month_day date = year{parts.tm_year + 1900} / (parts.tm_mon + 1) / parts.tm_mday;
    if (!date.ok()) return std::nullopt;
    const sys_seconds moment = sys_days{date} + hours{parts.tm_hour} + minutes{parts.tm_min} + seconds{parts.tm_sec};
    return moment.time_since_epoch().count();
  }
  return std::nullopt;
}

}  // namespace pagewarm::http
