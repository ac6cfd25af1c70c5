#include "tools/bench/tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/escape.h"

namespace pagewarm::bench {

std::optional<Spread> spread_of(std::vector<double> times) {
  if (times.empty()) return std::nullopt;
  std::ranges::sort(times);
  const auto percentile = [&](std::size_t percent) { return times[(times.size() * percent + 99) / 100 - 1]; };
  const double mean = std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
  return Spread{percentile(50), percentile(95), percentile(99), times.back(), mean};
}

Counts& Counts::operator+=(const Counts& other) {
  pages += other.pages;
  errors += other.errors;
  bytes += other.bytes;
  for (const auto& [cause, seen] : other.causes) {
    causes.try_emplace(cause, Cause{0, seen.example}).first->second.pages += seen.pages;
  }
  return *this;
}

void Tally::add(const Fetched& fetched) {
  if (fetched.failure) {
    const std::string& address = fetched.fetch.page->address;
    const std::size_t query = address.starts_with('/') ? std::string::npos : address.find('?');
    counts += {.errors = 1, .causes = {{fetched.failure->cause, {1, printable(address.substr(0, query))}}}};
    return;
  }
  counts += {.pages = 1, .bytes = fetched.bytes};
  ttfb.push_back(to_ms(fetched.first_byte - fetched.started));
  total.push_back(to_ms(fetched.ended - fetched.started));
}

std::string described(const std::string& cause, const Counts::Cause& seen) {
  return fmt::format("{} ({})", cause, seen.example);
}

}  // namespace pagewarm::bench
