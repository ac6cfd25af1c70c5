#include "tests/race/readers.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "base/escape.h"
#include "tests/race/waiting.h"
#include "tools/bench/reader.h"

namespace pagewarm::race {
namespace {

std::vector<bench::SharedChapter> chapters_at(const std::string& url, const Book& book, std::size_t count) {
  std::vector<bench::SharedChapter> chapters;
  for (const auto& paths : std::span(book).first(count)) {
    bench::Chapter pages;
    for (const std::string& path : paths) pages.push_back({url + "/files/" + url_encoded(path)});
    chapters.push_back(std::make_shared<const bench::Chapter>(std::move(pages)));
  }
  return chapters;
}

/// One of perf-bench's readers, with a late start, pauses and a tally of its own.
class Person {
 public:
  Person(std::vector<bench::SharedChapter> chapters, const Habits& habits, TimePoint start)
      : chapters_(std::move(chapters)), reader_(chapters_, {habits.think, 2}), habits_(habits), away_until_(start) {}

  /// Returns when to call it again at the latest.
  TimePoint turn_pages(bench::Fetcher& fetcher, std::size_t number) {
    if (fetcher.now() < away_until_) return away_until_;
    const std::size_t seen = waits_ms().size();
    for (const std::size_t turn : reader_.advance(fetcher.now(), tally_)) {
      fetcher.start({.page = &reader_.page(turn), .reader = number, .turn = turn});
    }
    if (waits_ms().size() > seen && waits_ms().size() % 8 == 0) away_until_ = fetcher.now() + habits_.pause;
    return reader_.next_turn().value_or(TimePoint::max());
  }

  void arrived(const bench::Fetched& fetched) {
    if (fetched.failure) throw std::runtime_error(fetched.fetch.page->address + ": " + fetched.failure->cause);
    reader_.arrived(fetched);
  }

  [[nodiscard]] bool is_done() const { return reader_.is_done(); }
  [[nodiscard]] const std::vector<double>& waits_ms() const { return tally_.wait; }

 private:
  std::vector<bench::SharedChapter> chapters_;
  bench::Reader reader_;
  Habits habits_;
  TimePoint away_until_;
  bench::Tally tally_;
};

Waits waits_of(std::span<const Person> people) {
  Waits waits;
  for (const Person& person : people) {
    const std::vector<double>& ms = person.waits_ms();
    waits.total_s += std::accumulate(ms.begin(), ms.end(), 0.0) / 1000;
    waits.blank_s += std::accumulate(ms.begin() + std::min(run_in_pages, ms.size()), ms.end(), 0.0) / 1000;
    waits.first_page_ms += ms.front() / static_cast<double>(people.size());
  }
  return waits;
}

}  // namespace

Waits read_books(bench::Fetcher& fetcher, const std::string& url, std::span<const Book> books, const Habits& habits) {
  std::vector<Person> people;
  for (const Book& book : books) {
    people.emplace_back(chapters_at(url, book, habits.chapters), habits, fetcher.now() + std::ssize(people) * 100ms);
  }
  while (!std::ranges::all_of(people, &Person::is_done)) {
    stop_if_interrupted();
    TimePoint next = fetcher.now() + 250ms;
    for (std::size_t number = 0; number < people.size(); ++number) {
      next = std::min(next, people[number].turn_pages(fetcher, number));
    }
    for (const bench::Fetched& fetched : fetcher.wait(next)) people[fetched.fetch.reader].arrived(fetched);
  }
  return waits_of(people);
}

}  // namespace pagewarm::race
