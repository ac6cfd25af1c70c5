#include "daemon/serve/deck_routes.h"

#include <fmt/core.h>

#include "base/numbers.h"
#include "base/text.h"
#include "readahead/formats/rehearsal.h"

namespace pagewarm::serve {
namespace {

constexpr std::size_t max_added = 256;

bool is_visible(const http::Request& request, const engine::Entry& entry) {
  return api::may_see(request.user, request.is_first_user, entry.place.user);
}

/// Whether the entry is in the folder or chapter that `path` is, or in the chapter that it is a page of.
bool is_in(const storage::Path& path, const engine::Entry& entry) {
  const auto has = [&](const storage::Path& chapter) {
    return naming::is_page_name(path.name()) ? chapter == engine::likely_chapter(path) : path.contains(chapter);
  };
  return has(entry.place.chapter) || has(entry.chapter());
}

void save_and_reply(Services& services, const http::ExchangePtr& exchange) {
  services.warmer.engine().deck.tick();
  services.warmer.store().save_now([exchange] { exchange->reply({204}); },
                                   [exchange](const Error& error) { exchange->reply_error(error); });
}

/// Blocks.
Result<> check_time(storage::Storage& storage, const storage::Path& path, double seconds) {
  if (naming::medium_of(path.name()) == naming::Medium::print)
    return fail(Fault::invalid, path.text() + " is no video or audio, so it has no times: name a page in it");
  const auto file = storage.open(path);
  const auto player = file ? formats::rehearse(path.name(), *file, {}) : fail(file.error());
  if (!player) return fail(player.error());
  if (seconds < (*player)->duration()) return {};
  return fail(Fault::invalid, fmt::format("{} ends at {}", path.text(), clock_time((*player)->duration())));
}

void add_to_deck(Services& services, const http::ExchangePtr& exchange, const storage::Path& path) {
  if (!services.warmer.has_deck())
    return exchange->reply_error(409, "the deck is off: start pagewarmd with read-ahead on, and without --deck-mb 0");
  const auto at = exchange->request().parameter("at");
  const std::optional<double> seconds = at ? parse_clock_time(*at) : std::nullopt;
  if (at && !seconds) return exchange->reply_error(400, "a time is written as 1:02:03, 62:03 or 3723");

  const auto find = [&storage = services.storage, &library = services.library, path,
                     seconds]() -> Result<library::Start> {
    Result<library::Start> start = library.start_of(path);
    const Result<> checked = start && seconds ? check_time(storage, start->chapter->path, *seconds) : Result<>();
    return checked ? start : fail(checked.error());
  };
  services.run(exchange, path, find, [&services, exchange, path, seconds](const Result<library::Start>& start) {
    if (!start) return services.refuse(*exchange, path, start.error());
    const http::Request& request = exchange->request();
    engine::Places& places = services.warmer.engine().deck.places;
    const auto is_added = [](const auto& each) { return each.second->place.source == engine::source_added; };
    if (std::cmp_greater_equal(std::ranges::count_if(places.all(), is_added), max_added))
      return exchange->reply_error(409, fmt::format("{} places have been added by hand: remove one first", max_added));
    const auto is_known = [&](const engine::Entry& entry) {
      return is_visible(request, entry) && is_in(start->path, entry);
    };
    if (seconds || naming::is_page_name(start->path.name()) || !places.pin(is_known)) {
      const bool is_start = start->page == 0 && seconds.value_or(0) == 0;
      places.add({.chapter = start->chapter->path,
                  .position = {.page = start->page, .began = start->page, .seconds = seconds},
                  .reason = is_start ? engine::Reason::next : engine::Reason::resume,
                  .user = request.user});
    }
    save_and_reply(services, exchange);
  });
}

void remove_from_deck(Services& services, const http::ExchangePtr& exchange, const storage::Path& path) {
  const auto remove = [&services, exchange](const storage::Path& within) {
    const auto is_named = [&](const engine::Entry& entry) {
      return is_visible(exchange->request(), entry) && is_in(within, entry);
    };
    const bool has_removed = services.warmer.engine().deck.places.remove(is_named) > 0;
    if (has_removed) save_and_reply(services, exchange);
    return has_removed;
  };
  if (remove(path)) return;
  // It may be a title, as `add` takes them.
  services.run(
      exchange, path, [&library = services.library, path] { return library.start_of(path); },
      [=](const Result<library::Start>& start) {
        if (!start && start.error().fault == Fault::invalid) return exchange->reply_error(start.error());
        if (start && remove(start->path)) return;
        exchange->reply_error(404,
                              fmt::format("nothing of {} is on deck", path.is_top() ? "the library" : path.text()));
      });
}

}  // namespace

void add_deck_routes(http::Router& router, Services& services) {
  router.add_prefix("PUT", "/api/deck/", services.with_path(add_to_deck));
  router.add_prefix("DELETE", "/api/deck/", services.with_path(remove_from_deck));
}

}  // namespace pagewarm::serve
