#include "tests/race/wrk.h"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

#include "tests/race/waiting.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

namespace pagewarm::race {
namespace {

// The requests are put together beforehand, to leave wrk as little to do as possible.
std::string wrk_script(const bench::Chapter& pages) {
  std::string script = "local requests, sent = {}, 0\nfunction init()\n";
  for (const bench::Page& page : pages)
    script += fmt::format("  table.insert(requests, wrk.format(nil, \"{}\"))\n", page.address);
  return script + "end\nfunction request()\n  sent = sent + 1\n  return requests[sent % #requests + 1]\nend\n";
}

}  // namespace

Result<double> rate_in(std::string_view report) {
  constexpr std::string_view key = "Requests/sec:";
  const auto says = [&](std::string_view text) { return report.find(text) != std::string_view::npos; };
  if (says(key) && !says("Non-2xx") && !says("Socket errors")) {
    const double rate = std::strtod(std::string(report.substr(report.find(key) + key.size())).c_str(), nullptr);
    if (rate > 0) return rate;
  }
  return fail(Fault::system, fmt::format("wrk's requests did not all succeed:\n{}", report));
}

double requests_per_second(const std::string& url, const bench::Chapter& pages) {
  const support::Scratch scratch;
  support::write_file(scratch / "pages.lua", wrk_script(pages));
  support::Process wrk(
      {"wrk", "--threads=1", "--connections=32", "--duration=2s", "--script", scratch / "pages.lua", url});
  rest(2s);
  wait_for("wrk to end", [&] { return wrk.status().has_value(); });
  const Result<double> rate = rate_in(wrk.out() + wrk.err());
  if (!rate) throw std::runtime_error(rate.error().message);
  return *rate;
}

}  // namespace pagewarm::race
