#include "tools/bench/source.h"

#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "base/escape.h"
#include "tools/bench/daemon_catalogue.h"
#include "tools/bench/file_fetcher.h"
#include "tools/bench/folder_catalogue.h"
#include "tools/bench/http_fetcher.h"
#include "tools/bench/url_list.h"

namespace pagewarm::bench {
namespace {

Result<std::unique_ptr<Fetcher>> fetcher_for(const Settings& settings) {
  if (!settings.files.empty()) return std::make_unique<FileFetcher>(settings.timeout());
  const client::Target& target = settings.daemon;
  const char* password = target.user.empty() ? "" : std::getenv(target.password_env.c_str());
  // The name is not repeated, since people give the password itself there by mistake.
  if (password == nullptr) return fail(Fault::invalid, "the variable that --password-env names is not set");
  return std::make_unique<HttpFetcher>(
      HttpFetcher::Options{target.user, password, settings.most_at_once(), settings.timeout()});
}

Result<std::unique_ptr<client::Client>> daemon_for(const client::Target& target) {
  if (target.url.empty() && target.data.empty()) return nullptr;
  Result<client::Client> daemon = client::Client::open(target);
  if (!daemon) return fail(daemon.error());
  if (target.url.empty()) {
    if (const Result<api::Status> status = daemon->status(); !status) return fail(status.error());
  }
  return std::make_unique<client::Client>(std::move(*daemon));
}

}  // namespace

Result<Source> Source::open(const Settings& settings) {
  auto fetcher = fetcher_for(settings);
  if (!fetcher) return fail(fetcher.error());
  auto daemon = daemon_for(settings.daemon);
  if (!daemon) return fail(daemon.error());
  Source source{.daemon = std::move(*daemon), .fetcher = std::move(*fetcher)};

  if (!settings.files.empty()) {
    source.name = "--files " + printable(settings.files);
    source.catalogue = std::make_unique<FolderCatalogue>(settings.files);
  } else if (!settings.urls.empty()) {
    Result<UrlList> list = UrlList::read(settings.urls);
    if (!list) return fail(list.error());
    source.name = "--urls " + printable(settings.urls);
    source.catalogue = std::make_unique<UrlList>(std::move(*list));
  } else {
    source.name = "--url " + source.daemon->address();
    source.catalogue = std::make_unique<DaemonCatalogue>(*source.daemon, settings.timeout());
  }
  return source;
}

std::optional<api::Status> Source::daemon_status() const {
  if (!daemon) return std::nullopt;
  const Result<std::string> reply = daemon->call({.route = "/api/status", .timeout = 5s});
  if (!reply) return std::nullopt;
  Result<api::Status> status = api::parse_status(*reply);
  return status ? std::optional(std::move(*status)) : std::nullopt;
}

}  // namespace pagewarm::bench
