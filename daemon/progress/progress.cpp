#include "daemon/progress/progress.h"

#include <algorithm>
#include <iterator>

#include "base/escape.h"
#include "daemon/api/saved_page.h"
#include "daemon/loop/handles.h"
#include "daemon/progress/choice.h"

namespace pagewarm::progress {
namespace {

/// After this, read-ahead starts at a chapter's first page rather than not at all.
constexpr Duration resume_patience = 1s;

/// Also empty for a row that leads outside the library, which only an edit by hand can make.
std::optional<storage::Path> page_path(const std::optional<Saved>& saved) {
  if (!saved) return std::nullopt;
  Result<storage::Path> path = storage::Path::parse(saved->chapter + '/' + saved->page);
  return path ? std::optional(std::move(*path)) : std::nullopt;
}

api::SavedPage nothing_saved(const std::string& chapter) { return {chapter, "/api/list/" + url_encoded(chapter)}; }

api::SavedPage shown(const Saved& saved) {
  api::SavedPage shape = nothing_saved(saved.chapter);
  shape.page = saved.page;
  if (const auto path = page_path(saved)) shape.url = "/files/" + url_encoded(path->text());
  shape.number = saved.number;
  shape.pages = saved.pages;
  shape.saved_at = saved.saved_at;
  return shape;
}

Result<std::string> folder_json(Store& store, const std::string& user, const storage::Path& folder) {
  const auto recent = store.recent(user, folder);
  if (!recent) return fail(recent.error());
  const auto chapters = store.in_folder(user, folder);
  if (!chapters) return fail(chapters.error());

  api::SavedPages shape;
  std::ranges::transform(*recent, std::back_inserter(shape.recent), shown);
  std::ranges::transform(*chapters, std::back_inserter(shape.chapters), shown);
  return api::to_json(shape);
}

std::int64_t epoch_ms_now() { return std::chrono::system_clock::now().time_since_epoch() / 1ms; }

}  // namespace

Progress::Progress(loop::Loop& loop, http::Router& router, library::Library& library, loop::StoragePools& pools,
                   warm::Warmer& warmer, Options options)
    : loop_(loop),
      library_(library),
      pools_(pools),
      warmer_(warmer),
      options_(std::move(options)),
      store_(std::make_shared<Store>(options_.data + "/progress.db")),
      store_thread_(loop, "progress", {.threads = 1, .queue = 256}) {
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

  // The store logs what is wrong, so that the owner hears of it at the start.
  std::ignore = store_thread_.run([store = store_] { return store->check(); }, [](const Result<>&) {});
}

template <class Work, class Done>
void Progress::answer_from(loop::WorkerPool& pool, const http::ExchangePtr& exchange, Work work, Done done) {
  const std::string place = &pool == &store_thread_ ? "the disk that holds DATA" : "the library's storage";
  auto deadline = std::make_unique<loop::Timer>(loop_, [exchange, place] {
    exchange->reply_error({Fault::timeout, "saved pages are waiting for " + place + ", which does not answer"});
  });
  deadline->after(options_.timeout);

  auto finish = [exchange, done = std::move(done), deadline = std::move(deadline)](auto result) {
    if (!result) return exchange->reply_error(result.error());
    std::move(result).map(done);
  };
  if (!pool.run(std::move(work), std::move(finish))) {
    exchange->reply_error({Fault::overloaded, "too many requests are waiting for " + place + "; try again shortly"});
  }
}

void Progress::get_page(const http::ExchangePtr& exchange, const storage::Path& chapter) {
  answer_from(
      store_thread_, exchange,
      [store = store_, user = exchange->request().user, chapter] { return store->find(user, chapter); },
      [this, exchange, chapter](const std::optional<Saved>& saved) {
        // Asking where to resume is how a client opens a chapter.
        const http::Request& request = exchange->request();
        if (const auto page = page_path(saved); page && warm::moves_its_reader(request)) {
          start_reading(request.user, warm::reader_of(request), *page);
        }
        exchange->reply_json(api::to_json(saved ? shown(*saved) : nothing_saved(chapter.text())));
      });
}

void Progress::put_page(const http::ExchangePtr& exchange, const storage::Path& chapter) {
  Result<api::PageChoice> choice = api::parse_page_choice(exchange->request().body);
  if (!choice) return exchange->reply_error(choice.error());

  auto look_up = [&library = library_, chapter, choice = std::move(*choice)]() -> Result<Saved> {
    const auto found = library.chapter_at(chapter);
    if (!found) return fail(found.error());
    return chosen_page(**found, choice);
  };
  // It is saved even if the client has gone by then: a closing tab sends its last page and does not wait.
  auto save = [this, exchange](Saved saved) {
    saved.saved_at = epoch_ms_now();
    answer_from(
        store_thread_, exchange,
        [store = store_, user = exchange->request().user, saved = std::move(saved)] {
          return store->save(user, saved);
        },
        [exchange] { exchange->reply({204}); });
  };
  answer_from(pools_.at(chapter, loop::Lane::foreground), exchange, std::move(look_up), std::move(save));
}

void Progress::list_pages(const http::ExchangePtr& exchange, const storage::Path& folder) {
  answer_from(
      store_thread_, exchange,
      [store = store_, user = exchange->request().user, folder] { return folder_json(*store, user, folder); },
      [exchange](std::string json) { exchange->reply_json(std::move(json)); });
}

void Progress::start_reading(const std::string& user, std::string reader, const storage::Path& path) {
  const auto start_at = [this, user, reader = std::move(reader)](const storage::Path& place) {
    warmer_.moved({.reader = reader, .user = user, .source = "api", .path = place, .reach = plan::Reach::onward});
  };
  if (naming::is_page_name(path.name())) return start_at(path);

  auto patience = std::make_unique<loop::Timer>(loop_, [start_at, path] { start_at(path); });
  patience->after(resume_patience);
  auto look_up = [store = store_, user, path] {
    return page_path(store->find(user, path).value_or(std::nullopt)).value_or(path);
  };
  auto found = [start_at, patience = std::move(patience)](const storage::Path& place) {
    if (patience->is_set()) start_at(place);
  };
  if (!store_thread_.run(std::move(look_up), std::move(found))) start_at(path);
}

}  // namespace pagewarm::progress
