#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/json.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::support {
namespace {

/// Fills in the variables, as Grafana does before it sends a query.
std::string expand(std::string query) {
  for (const auto& [name, value] : Variables{{"$instance", ".+"}, {"$__rate_interval", "5m"}, {"$__range", "6h"}}) {
    for (std::size_t at = 0; (at = query.find(name)) != std::string::npos;) query.replace(at, name.size(), value);
  }
  return query;
}

/// A real Prometheus on a free loopback port, scraping one daemon.
class Prometheus {
 public:
  explicit Prometheus(const Daemon& daemon) {
    write_file(folder_ / "prometheus.yml",
               fmt::format("global: {{scrape_interval: 1s}}\n"
                           "scrape_configs: [{{job_name: pagewarm, static_configs: [targets: ['127.0.0.1:{}']]}}]\n",
                           daemon.port()));
    process_.emplace(Arguments{"prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data",
                               fmt::format("--web.listen-address=127.0.0.1:{}", port_)},
                     Launch{.folder = folder_.path()});
    const auto is_ready = [&] { return process_->err().find("Server is ready") != std::string::npos; };
    if (!eventually(is_ready)) throw std::runtime_error(process_->err());
  }

  /// The sum of the series that the query gives. Nothing if it gives none, or is refused.
  [[nodiscard]] std::optional<double> ask(const std::string& query) const {
    std::string target = "/api/v1/query?query=";
    for (const char letter : query) target += fmt::format("%{:02X}", letter);
    std::optional<double> sum;
    for (const Json& series : json_of(HttpClient(port_).get(target)).value("/data/result"_json_pointer, Json())) {
      sum = sum.value_or(0) + std::stod(series["value"][1].get<std::string>());
    }
    return sum;
  }

 private:
  Scratch folder_;
  std::uint16_t port_ = Listener().port();
  std::optional<Process> process_;
};

TEST(Dashboard, EveryQueryGetsANumberFromPrometheus) {
  NEEDS_PROGRAM("prometheus");
  NEEDS_FUSE();
  const SlowNas nas({.seek = 5ms});
  make_library(nas.source(), {.chapters = 1, .pages = 6, .page_size = 300'000});
  const Daemon daemon({.library = nas.path()});
  const Prometheus prometheus(daemon);
  ASSERT_TRUE(eventually([&] { return prometheus.ask("pagewarm_ready") == 1; }));

  // One page that is waited for, and one that is ready.
  daemon.get("/files/A/1/001.jpg");
  ASSERT_TRUE(eventually([&] { return json_of(daemon.get("/api/status"))["readers"][0]["leadPages"] == 5; }));
  daemon.get("/files/A/1/002.jpg");
  ASSERT_TRUE(eventually([&] { return prometheus.ask("pagewarm_hits_total + pagewarm_page_seconds_count") == 3; }));

  const Json dashboard = Json::parse(read_file(PAGEWARM_SOURCE "/docs/grafana.json"));
  std::map<std::string, double> first_answers;
  for (const Json& panel : dashboard.at("panels")) {
    for (const Json& target : panel.at("targets")) {
      const double answer = prometheus.ask(expand(target.at("expr"))).value_or(-1);
      EXPECT_GE(answer, 0) << target.at("expr");
      first_answers.emplace(panel.at("title"), answer);
    }
  }
  EXPECT_NEAR(first_answers["Ready in time"], 0.5, 0.01);
  EXPECT_EQ(first_answers["Readers"], 1);
  EXPECT_GT(first_answers["Read ahead"], 0);
  EXPECT_GT(first_answers["Page time"], 0);
}

}  // namespace
}  // namespace pagewarm::support
