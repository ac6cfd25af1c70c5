#include "daemon/progress/progress.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/escape.h"
#include "daemon/api/saved_page.h"
#include "readahead/library/series.h"
#include "readahead/naming/layout.h"

namespace pagewarm::progress {
namespace {

/// After this, read-ahead starts at a chapter's first page rather than not at all.
constexpr Duration resume_patience = 1s;
/// After this, a chapter is taken to exist, so that a sleeping disk does not hold up the shelf.
constexpr Duration existence_patience = 500ms;
constexpr std::size_t max_recent = 12;

Result<Saved> chosen_page(const formats::Chapter& chapter, const api::PageChoice& choice) {
  const std::string& path = chapter.path.text();
  if (chapter.kind == formats::Chapter::Kind::sliced) {
    return fail(Fault::invalid, fmt::format("{} is a document, which has no pages to save", path));
  }
  const std::string route = choice.url ? url_decoded(*choice.url).value_or(*choice.url) : "";
  const auto page = std::ranges::find_if(chapter.pages, [&](const formats::Page& each) {
    // JSON cannot hold a name that is not UTF-8, so a client knows it as the listing spelled it.
    return choice.url ? route == "/files/" + chapter.path.child(each.name).text()
                      : valid_utf8(each.name) == choice.page;
  });
  if (page == chapter.pages.end()) {
    const std::string name = choice.url ? route.substr(route.rfind('/') + 1) : *choice.page;
    return fail(Fault::missing, fmt::format("{} has no page {}", path, name));
  }
  const std::int64_t number = page - chapter.pages.begin() + 1;
  Saved saved{chapter.path, page->name, number, std::ssize(chapter.pages), *choice.saved_at, choice.offset};
  // Otherwise the chapter has been renumbered since the client listed it.
  if (choice.number.value_or(number) == number) {
    saved.wide = choice.wide;
    saved.measured_from = choice.measured_from;
  }
  return saved;
}

/// What "Continue reading" keeps one card for. A chapter at the top of a root, or with a title and no number, may have
/// nothing to do with its neighbours, so it has its own until it is finished.
storage::Path card_of(const storage::Storage& storage, const formats::Chapter& chapter, const Saved& saved) {
  const bool is_finished = saved.number == saved.pages && !saved.offset;
  const bool is_loose =
      chapter.path.parent() == chapter.series &&
      (library::root_of(storage, chapter.path) == chapter.series || !naming::is_numbered_name(chapter.path.name()));
  return is_loose && !is_finished ? chapter.path : chapter.series;
}

/// `saved` in its chapter as that is now: by the page's name, or if that has gone, by its number. Blocks.
Saved up_to_date(library::Library& library, Saved saved) {
  const auto chapter = library.chapter_at(saved.chapter);
  if (!chapter || (*chapter)->pages.empty()) return saved;
  const auto& pages = (*chapter)->pages;
  const auto named = std::ranges::find(pages, saved.page, &formats::Page::name);
  const std::int64_t count = std::ssize(pages);
  const std::int64_t number =
      named != pages.end() ? named - pages.begin() + 1 : std::clamp<std::int64_t>(saved.number, 1, count);
  if (count != saved.pages || number != saved.number) {
    // These go by number, and would now name other pages.
    saved.wide.clear();
    saved.measured_from.reset();
  }
  saved.pages = count;
  saved.number = number;
  saved.page = pages[saved.number - 1].name;
  return saved;
}

/// Fails for a row that leads outside the library, which only an edit by hand can make.
Result<storage::Path> page_path(const Saved& saved) {
  return storage::Path::parse(saved.chapter.text() + '/' + saved.page);
}

api::SavedPage nothing_saved(const storage::Path& chapter) {
  return {chapter.text(), "/api/list/" + url_encoded(chapter.text())};
}

api::SavedPage shown(const Saved& saved) {
  api::SavedPage shape = nothing_saved(saved.chapter);
  shape.page = saved.page;
  if (const auto path = page_path(saved)) shape.url = "/files/" + url_encoded(path->text());
  shape.number = saved.number;
  shape.pages = saved.pages;
  shape.offset = saved.offset;
  shape.wide = saved.wide;
  shape.measured_from = saved.measured_from;
  shape.saved_at = saved.saved_at;
  return shape;
}

Result<std::string> folder_json(Store& store, const std::string& user, const storage::Path& folder,
                                const std::vector<Saved>& recent) {
  const auto chapters = store.in_folder(user, folder);
  if (!chapters) return fail(chapters.error());
  api::SavedPages shape;
  std::ranges::transform(recent, std::back_inserter(shape.recent), shown);
  std::ranges::transform(*chapters, std::back_inserter(shape.chapters), shown);
  return api::to_json(shape);
}

}  // namespace

// Every job brings the users with it, so that no full queue can leave the store with old ones.
template <class Work>
auto Progress::with_store(Work work) const {
  return [store = store_, users = users_, work = std::move(work)] {
    store->set_users(users);
    return work(*store);
  };
}

template <class Work, class Done>
void Progress::answer_from(loop::WorkerPool& pool, const http::ExchangePtr& exchange, Work work, Done done) {
  auto finish = [exchange, done = std::move(done)](auto result) {
    if (!result) return exchange->reply_error(result.error());
    std::move(result).map(done);
  };
  pool.run(std::move(work), std::move(finish),
           {timeout_, [exchange](const Error& error) { exchange->reply_error(error); }});
}

Progress::Progress(http::Router& router, data::Folder& data, storage::Storage& storage, library::Library& library,
                   loop::StoragePools& pools, warm::Warmer& warmer, const Options& options)
    : storage_(storage),
      library_(library),
      pools_(pools),
      warmer_(warmer),
      timeout_(options.timeout),
      store_thread_(data.worker),
      store_(std::make_shared<Store>(data.path + "/progress.db", roots_of(options.library))) {
  const auto route = [&](const char* method, std::string_view prefix, auto handle) {
    router.add_prefix(method, std::string(prefix), [this, prefix, handle](const http::ExchangePtr& exchange) {
      const auto path = storage::Path::parse(std::string_view(exchange->request().path).substr(prefix.size()));
      if (!path) return exchange->reply_error(path.error());
      (this->*handle)(exchange, *path);
    });
  };
  route("GET", "/api/progress/", &Progress::get_page);
  route("PUT", "/api/progress/", &Progress::put_page);
  route("GET", "/api/saved/", &Progress::list_pages);
  check_store();
}

void Progress::set_users(const api::Users& users) {
  users_ = std::make_shared<const api::Users>(users);
  check_store();
}

// The store logs what is wrong, so that the owner hears of it before a reader does.
void Progress::check_store() {
  std::ignore = store_thread_.run(with_store([](Store& store) { return store.check(); }), [](const Result<>&) {});
}

void Progress::get_page(const http::ExchangePtr& exchange, const storage::Path& chapter) {
  auto find = [user = exchange->request().user, chapter](Store& store) { return store.find(user, chapter); };
  auto found = [this, exchange, chapter](const std::optional<Saved>& saved) {
    if (!saved) return exchange->reply_json(api::to_json(nothing_saved(chapter)));
    // Asking where to resume is how a client opens a chapter.
    const http::Request& request = exchange->request();
    if (const auto client = warm::client_of(request)) resume(mover_of(*client), *saved);
    answer_from(
        pools_.at(chapter, loop::Lane::foreground), exchange,
        [&library = library_, saved] { return Result<Saved>(up_to_date(library, *saved)); },
        [exchange](const Saved& current) { exchange->reply_json(api::to_json(shown(current))); });
  };
  answer_from(store_thread_, exchange, with_store(std::move(find)), std::move(found));
}

void Progress::put_page(const http::ExchangePtr& exchange, const storage::Path& chapter) {
  Result<api::PageChoice> choice = api::parse_page_choice(exchange->request().body);
  if (!choice) return exchange->reply_error(choice.error());
  // Dated before the lookup, which a later save's may overtake.
  const std::int64_t now = epoch_ms_now();
  choice->saved_at = std::min(choice->saved_at.value_or(now), now);

  struct Chosen {
    Saved saved;
    storage::Path series;
  };
  auto look_up = [&storage = storage_, &library = library_, chapter, choice = std::move(*choice)]() -> Result<Chosen> {
    const auto found = library.chapter_at(chapter);
    if (!found) return fail(found.error());
    Result<Saved> saved = chosen_page(**found, choice);
    if (!saved) return fail(saved.error());
    return Chosen{*saved, card_of(storage, **found, *saved)};
  };
  // It is saved even if the client has gone by then: a closing tab sends its last page and does not wait.
  auto save = [this, exchange](Chosen chosen) {
    // Its requests show only what it has preloaded.
    const std::optional<engine::Client> client = warm::client_of(exchange->request());
    const engine::ChapterPtr open = warmer_.engine().chapters.find(chosen.saved.chapter);
    if (client && open && warmer_.engine().streams.find(*client, *open) != nullptr)
      mover_of (*client)(page_path(chosen.saved).value_or(open->path));
    auto write = [user = exchange->request().user, chosen = std::move(chosen)](Store& store) {
      return store.save(user, chosen.saved, chosen.series);
    };
    answer_from(store_thread_, exchange, with_store(std::move(write)), [exchange] { exchange->reply({204}); });
  };
  answer_from(pools_.at(chapter, loop::Lane::foreground), exchange, std::move(look_up), std::move(save));
}

void Progress::list_pages(const http::ExchangePtr& exchange, const storage::Path& folder) {
  const std::string& user = exchange->request().user;
  auto reply_with = [this, exchange, user, folder](std::vector<Saved> recent) {
    recent.resize(std::min(recent.size(), max_recent));
    auto describe = [user, folder, recent = std::move(recent)](Store& store) {
      return folder_json(store, user, folder, recent);
    };
    answer_from(store_thread_, exchange, with_store(std::move(describe)),
                [exchange](std::string json) { exchange->reply_json(std::move(json)); });
  };
  // With some to spare for those that have been renamed or deleted.
  auto find_recent = [user, folder](Store& store) { return store.recent(user, folder, 2 * max_recent); };
  answer_from(store_thread_, exchange, with_store(std::move(find_recent)),
              [this, reply_with](const std::vector<Saved>& recent) { keep_existing(recent, reply_with); });
}

void Progress::keep_existing(const std::vector<Saved>& pages, std::function<void(std::vector<Saved>)> then) {
  if (pages.empty()) return then({});
  struct Search {
    std::vector<Saved> kept;
    std::size_t awaited;
    std::function<void(std::vector<Saved>)> then;
  };
  const auto search = std::make_shared<Search>(Search{pages, pages.size(), std::move(then)});
  for (const Saved& saved : pages) {
    auto is_gone = [&storage = storage_, chapter = saved.chapter] {
      const auto found = storage.stat(chapter);
      return !found && found.error().fault == Fault::missing;
    };
    const auto note = [search, chapter = saved.chapter](bool gone) {
      if (gone) std::erase_if(search->kept, [&](const Saved& each) { return each.chapter == chapter; });
      if (--search->awaited == 0) search->then(search->kept);
    };
    pools_.at(saved.chapter, loop::Lane::foreground)
        .run(std::move(is_gone), note,
             {.limit = existence_patience, .missed = [note](const Error&) { note(false); }, .cancels = true});
  }
}

void Progress::start_reading(const engine::Client& client, const storage::Path& path) {
  const MoveReader move_to = mover_of(client);
  if (naming::is_page_name(path.name())) return move_to(path);

  auto find = [user = client.user, path](Store& store) { return store.find(user, path).value_or(std::nullopt); };
  auto found = [this, move_to, path](const std::optional<Saved>& saved) {
    saved ? resume(move_to, *saved) : move_to(path);
  };
  store_thread_.run(
      with_store(std::move(find)), std::move(found),
      {.limit = resume_patience, .missed = [move_to, path](const Error&) { move_to(path); }, .cancels = true});
}

void Progress::resume(const MoveReader& move_to, const Saved& saved) {
  move_to(page_path(saved).value_or(saved.chapter));
  auto look_up = [&library = library_, saved] { return up_to_date(library, saved); };
  auto correct = [move_to, name = saved.page](const Saved& current) {
    if (current.page != name) move_to(current.chapter.child(current.page));
  };
  std::ignore = pools_.at(saved.chapter, loop::Lane::foreground).run(std::move(look_up), std::move(correct));
}

Progress::MoveReader Progress::mover_of(const engine::Client& client) {
  return [this, client](const storage::Path& place) { warmer_.engine().accesses.announce(client, place); };
}

}  // namespace pagewarm::progress
