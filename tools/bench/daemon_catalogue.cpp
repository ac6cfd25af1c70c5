#include "tools/bench/daemon_catalogue.h"

#include <fmt/core.h>

#include "daemon/api/listing.h"

namespace pagewarm::bench {

Result<Catalogue::Place> DaemonCatalogue::look(const std::string& key) {
  const std::string list_route = "/api/list/";
  const Result<std::string> reply = daemon_.call({.route = list_route + key, .timeout = timeout_});
  if (!reply) return fail(reply.error());
  const Result<api::Listing> listing = api::parse_listing(*reply);
  if (!listing) {
    return fail(Fault::system, fmt::format("{} does not answer as pagewarmd does. For another server, use --urls.",
                                           daemon_.address()));
  }
  Place place;
  for (const api::Listing::Entry& entry : listing->entries) {
    // Only these two routes are followed, so that no listing can send the password to another host.
    if (entry.type == "page" && entry.url.starts_with("/files/"))
      place.pages.push_back({daemon_.address() + entry.url});
    if (entry.url.starts_with(list_route)) place.inside.push_back(entry.url.substr(list_route.size()));
  }
  return place;
}

}  // namespace pagewarm::bench
