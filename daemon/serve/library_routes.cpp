#include "daemon/serve/library_routes.h"

#include <array>

#include <fmt/core.h>

#include "base/escape.h"
#include "daemon/api/listing.h"
#include "daemon/serve/transfer.h"
#include "readahead/library/index.h"
#include "readahead/library/series.h"
#include "readahead/naming/layout.h"

namespace pagewarm::serve {
namespace {

constexpr std::string_view files_route = "/files/";
constexpr std::string_view list_route = "/api/list/";

std::string url_of(const storage::Path& path, library::Listing::Type type) {
  using Type = library::Listing::Type;
  const bool is_sliced = naming::is_chapter_file_name(path.name()) && !naming::is_archive_name(path.name());
  const bool has_entries = type == Type::folder || (type == Type::chapter && !is_sliced);
  return std::string(has_entries ? list_route : files_route) + url_encoded(path.text());
}

struct JsonReply {
  std::string body;
  int status = 200;
};

/// A broken archive still tells what follows it, so that a client can go on.
JsonReply broken_chapter(library::Library& library, const storage::Path& path, const Error& error) {
  api::BrokenChapter broken{error.message};
  if (const std::optional<storage::Path> next = library.listed_after(path)) {
    broken.next = next->text();
    broken.next_url = url_of(*next, library::Listing::Type::chapter);
  }
  return {api::to_json(broken), 422};
}

/// Blocks.
Result<JsonReply> listing_json(const storage::Storage& storage, library::Library& library, const storage::Path& path) {
  constexpr std::array type_names{"folder", "chapter", "page", "file"};
  const Result<library::Listing> found = library.list(path);
  if (!found && found.error().fault == Fault::broken) return broken_chapter(library, path, found.error());
  if (!found) return fail(found.error());
  api::Listing listing{.path = path.text()};
  for (const auto& [name, type, size] : found->entries) {
    listing.entries.push_back({name, url_of(path.child(name), type), type_names[static_cast<std::size_t>(type)], size});
  }
  const bool is_chapter = naming::is_chapter_file_name(path.name()) ||
                          (!found->entries.empty() && found->entries[0].type == library::Listing::Type::page);
  const storage::Path series = library::series_of(storage, is_chapter ? path : path.child("chapter"));
  listing.series_url = url_of(series, library::Listing::Type::folder);
  if (found->next) {
    listing.next = found->next->text();
    listing.next_url = url_of(*found->next, library::Listing::Type::chapter);
  }
  return JsonReply{api::to_json(listing)};
}

/// Whether someone may look for it by name. A title below an artist or publisher can pass for their chapter or volume.
bool is_title(const library::Index::Folder& folder) {
  using Kind = library::Index::Kind;
  const std::string_view name = folder.path.name();
  if (folder.kind == Kind::series || folder.kind == Kind::shelf) return true;
  if (folder.kind == Kind::empty || naming::is_chapter_or_volume_name(name)) return false;
  return folder.kind == Kind::volume ||
         naming::role_of(folder.path.parent().name(), name) != naming::FolderRole::division;
}

/// From the index, so that a search wakes no disk.
Result<JsonReply> deeper_series_json(const library::Index& index, const storage::Path& path) {
  using Kind = library::Index::Kind;
  // Copied, so that the index is not locked while names are parsed.
  std::vector<library::Index::Folder> folders;
  index.for_each(path, [&](const library::Index::Folder& folder) { folders.push_back(folder); });
  api::SeriesListing listing{{.path = path.text()}, !folders.empty()};
  for (const library::Index::Folder& folder : folders) {
    if (folder.kind == Kind::unknown) listing.is_complete = false;
    if (folder.path.depth() <= path.depth() + 1 || !is_title(folder)) continue;
    listing.entries.push_back({std::string(folder.path.name()), url_of(folder.path, library::Listing::Type::folder),
                               folder.kind == Kind::chapter ? "chapter" : "folder"});
  }
  return JsonReply{api::to_json(listing)};
}

void send_listing(Services& services, const http::ExchangePtr& exchange, const storage::Path& path) {
  const bool is_search = exchange->request().parameter("series") == "1";
  services.run(
      exchange, path,
      [&storage = services.storage, &library = services.library, path, is_search] {
        return is_search ? deeper_series_json(library.index(), path) : listing_json(storage, library, path);
      },
      [&services, exchange, path](Result<JsonReply> json) {
        if (!json) return services.refuse(*exchange, path, json.error());
        services.succeeded(path);
        exchange->reply_json(std::move(json->body), json->status);
      });
}

Result<storage::Path> path_in(const api::Position& position) {
  if (!position.url) return storage::Path::parse(*position.path);
  const std::string url = url_decoded(*position.url).value_or("");
  for (const std::string_view route : {files_route, list_route}) {
    if (url.starts_with(route)) return storage::Path::parse(std::string_view(url).substr(route.size()));
  }
  return fail(Fault::invalid, "url must be as a listing gives it, and begin with /files/ or /api/list/");
}

void announce(Services& services, http::Exchange& exchange) {
  const http::Request& request = exchange.request();
  const Result<api::Position> position = api::parse_position(request.body);
  if (!position) return exchange.reply_error(position.error());
  Result<storage::Path> path = path_in(*position);
  if (!path) return exchange.reply_error(path.error());
  if (std::optional<engine::Client> client = warm::client_of(request)) {
    if (position->reader) client->key = request.user + "\n\n\n" + position->reader->substr(0, 256);
    services.progress.start_reading(*client, *path);
  }
  exchange.reply_json("{}", 202);
}

}  // namespace

void add_library_routes(http::Router& router, Services& services) {
  router.add_prefix("GET", std::string(files_route), services.with_path(send_file));
  router.add_prefix("GET", std::string(list_route), services.with_path(send_listing));
  router.add("GET", "/api/list", services.with_path(send_listing));
  router.add("POST", "/api/ahead", [&services](const http::ExchangePtr& each) { announce(services, *each); });
}

}  // namespace pagewarm::serve
