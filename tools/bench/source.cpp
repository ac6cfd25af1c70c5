#include "tools/bench/source.h"

#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "base/escape.h"
#include "base/time.h"
#include "daemon/api/listing.h"
#include "tools/bench/catalogue.h"
#include "tools/bench/fetcher.h"
#include "tools/bench/folder_catalogue.h"
#include "tools/client/client.h"

namespace pagewarm::bench {
namespace {

constexpr std::string_view list_route = "/api/list/";

/// A daemon's library, from its listings. A listing moves no reader, so it starts no read-ahead.
class DaemonCatalogue final : public Catalogue {
 public:
  DaemonCatalogue(client::Client& daemon, Duration timeout) : daemon_(daemon), timeout_(timeout) {}

  Result<Place> list(const std::string& key) override;
  Result<std::optional<std::string>> next_after(const std::string& key) override;

 private:
  Result<api::Listing> listing_of(const std::string& key);

  client::Client& daemon_;
  Duration timeout_;
};

Result<api::Listing> DaemonCatalogue::listing_of(const std::string& key) {
  const Result<std::string> reply = daemon_.call({.route = std::string(list_route) + key, .timeout = timeout_});
  if (!reply) return fail(reply.error());
  Result<api::Listing> listing = api::parse_listing(*reply);
  if (!listing) {
    return fail(Fault::system, fmt::format("{} does not answer as pagewarmd does. For another server, use --urls.",
                                           daemon_.address()));
  }
  return listing;
}

Result<std::optional<std::string>> DaemonCatalogue::next_after(const std::string& key) {
  const Result<api::Listing> listing = listing_of(key);
  if (!listing) return fail(listing.error());
  const std::string url = listing->next_url.value_or("");
  return url.starts_with(list_route) ? std::optional(url.substr(list_route.size())) : std::nullopt;
}

Result<Catalogue::Place> DaemonCatalogue::list(const std::string& key) {
  const Result<api::Listing> listing = listing_of(key);
  if (!listing) return fail(listing.error());
  Place place;
  for (const api::Listing::Entry& entry : listing->entries) {
    // Only these two routes are followed, so that no listing can send the password to another host.
    if (entry.type == "page" && entry.url.starts_with("/files/"))
      place.pages.push_back({daemon_.address() + entry.url});
    if (entry.url.starts_with(list_route)) place.inside.push_back(entry.url.substr(list_route.size()));
  }
  return place;
}

Result<std::unique_ptr<Fetcher>> fetcher_for(const Settings& settings) {
  if (!settings.files.empty()) return std::make_unique<FileFetcher>(settings.timeout());
  const client::Target& target = settings.daemon;
  const char* password = target.user.empty() ? "" : std::getenv(target.password_env.c_str());
  // The name is not repeated, since people give the password itself there by mistake.
  if (password == nullptr) return fail(Fault::invalid, "the variable that --password-env names is not set");
  return std::make_unique<HttpFetcher>(
      HttpFetcher::Options{target.user, password, settings.max_in_flight(), settings.timeout()});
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
