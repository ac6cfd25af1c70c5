#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>

// Every trace event, declared once: the writer, the reader and the tables in docs/trace.md all walk `fields()`.
// Events own nothing: their text lives as long as the call that they are passed to. An empty optional is left out.
// Names are a promise to users' scripts. Add fields and kinds; never rename or remove one.
namespace pagewarm::trace {

template <class Event, class Value>
struct Field {
  std::string_view name;
  Value Event::* member;
  std::string_view meaning;
};

template <class Event, class Value>
Field(const char*, Value Event::*, const char*) -> Field<Event, Value>;

template <class Event>
inline constexpr auto fields_of = Event::fields();

/// Calls `visit(field, value)` for each of the event's fields, in order.
template <class Event, class Visit>
constexpr void for_each_field(Event& event, Visit&& visit) {
  std::apply([&](const auto&... field) { (visit(field, event.*field.member), ...); },
             fields_of<std::remove_const_t<Event>>);
}

using Text = std::string_view;

struct Request {
  static constexpr Text kind = "req";
  Text method, path;
  std::int64_t status = 0;
  double ms = 0;
  std::int64_t bytes = 0, conn = 0;
  bool aborted = false;
  std::optional<double> access, stat, open, first, read_end, disk, net_wait;
  std::optional<Text> cache;
  std::optional<double> idle_s;
  std::optional<Text> user;
  std::optional<double> upstream;
  std::optional<bool> image;

  static constexpr auto fields() {
    using E = Request;
    return std::tuple{
        Field{"m", &E::method, "method"},
        Field{"path", &E::path, "decoded path, without the query"},
        Field{"status", &E::status, "HTTP status; 499 if the client left before there was one"},
        Field{"ms", &E::ms, "from arrival to the last byte"},
        Field{"bytes", &E::bytes, "body bytes sent"},
        Field{"conn", &E::conn, "which request on its connection, from 1"},
        Field{"aborted", &E::aborted, "the reply was cut short"},
        Field{"access", &E::access, "files: time since arrival when the permission check finished"},
        Field{"stat", &E::stat, "files: when the lookup finished"},
        Field{"open", &E::open, "files: when the open finished"},
        Field{"first", &E::first, "files: when the first chunk was read"},
        Field{"readEnd", &E::read_end, "files: when the last chunk was read"},
        Field{"disk", &E::disk, "files: total wait for the storage"},
        Field{"netWait", &E::net_wait, "total wait for the client to take data"},
        Field{"cache", &E::cache, "files: `warm`, `cold` or `unknown`"},
        Field{"idleS", &E::idle_s, "files: seconds since the storage was last used"},
        Field{"user", &E::user, "who was signed in"},
        Field{"upstream", &E::upstream, "proxied: wait for the service"},
        Field{"image", &E::image, "proxied: the reply was an image"},
    };
  }
};

// A browser's events share the kind `client`, and are told apart by the field `e`, which is their `subkind`.

struct Hello {
  static constexpr Text kind = "client", subkind = "hello";
  std::optional<Text> browser, viewport, connection, user;

  static constexpr auto fields() {
    return std::tuple{
        Field{"browser", &Hello::browser, "name and version"},
        Field{"viewport", &Hello::viewport, "width x height"},
        Field{"connection", &Hello::connection, "the kind of network, where the browser tells"},
        Field{"user", &Hello::user, "who was signed in"},
    };
  }
};

struct Resource {
  static constexpr Text kind = "client", subkind = "res";
  Text path;
  double queue = 0, dns = 0, connect = 0, ttfb = 0, download = 0, total = 0;
  std::int64_t size = 0;
  std::optional<double> server;
  bool cached = false;
  std::optional<Text> user;

  static constexpr auto fields() {
    using E = Resource;
    return std::tuple{
        Field{"path", &E::path, "the image's decoded path"},
        Field{"queue", &E::queue, "wait for one of the browser's connections"},
        Field{"dns", &E::dns, "name lookup"},
        Field{"connect", &E::connect, "connecting"},
        Field{"ttfb", &E::ttfb, "from the request to the first byte"},
        Field{"download", &E::download, "from the first byte to the last"},
        Field{"total", &E::total, "all of it"},
        Field{"size", &E::size, "bytes"},
        Field{"server", &E::server, "the server's `stat`, from the Server-Timing header"},
        Field{"cached", &E::cached, "it came from the browser's cache"},
        Field{"user", &E::user, "who was signed in"},
    };
  }
};

struct View {
  static constexpr Text kind = "client", subkind = "view";
  double wait = 0;
  bool preloaded = false;
  std::optional<Text> user;

  static constexpr auto fields() {
    return std::tuple{
        Field{"wait", &View::wait, "from a page turn until the page was decoded and painted"},
        Field{"preloaded", &View::preloaded, "the image had already arrived"},
        Field{"user", &View::user, "who was signed in"},
    };
  }
};

struct Stall {
  static constexpr Text kind = "client", subkind = "stall";
  double wait = 0;
  std::optional<Text> user;

  static constexpr auto fields() {
    return std::tuple{
        Field{"wait", &Stall::wait, "how long a page was on screen before its image"},
        Field{"user", &Stall::user, "who was signed in"},
    };
  }
};

struct Frames {
  static constexpr Text kind = "client", subkind = "frames";
  std::optional<double> refresh_hz, p50, p95, worst;
  std::optional<std::int64_t> dropped;
  std::optional<bool> exact;
  std::optional<Text> user;

  static constexpr auto fields() {
    return std::tuple{
        Field{"refreshHz", &Frames::refresh_hz, "the display's refresh rate"},
        Field{"p50", &Frames::p50, "median frame time while scrolling"},
        Field{"p95", &Frames::p95, "95th percentile"},
        Field{"worst", &Frames::worst, "the longest frame"},
        Field{"dropped", &Frames::dropped, "frames missed"},
        Field{"exact", &Frames::exact, "false when the rate is estimated from frame cadence"},
        Field{"user", &Frames::user, "who was signed in"},
    };
  }
};

struct Probe {
  static constexpr Text kind = "nas";
  std::optional<double> stat_ms, first_ms, ms;
  std::optional<std::int64_t> bytes;
  std::optional<Text> error, cache;
  std::optional<double> idle_s;

  static constexpr auto fields() {
    return std::tuple{
        Field{"statMs", &Probe::stat_ms, "picking the page, which may list its folder, and opening it"},
        Field{"firstMs", &Probe::first_ms, "reading its first chunk, after that"},
        Field{"ms", &Probe::ms, "the whole probe"},
        Field{"bytes", &Probe::bytes, "bytes read"},
        Field{"error", &Probe::error, "why it failed, in place of the above"},
        Field{"cache", &Probe::cache, "`warm`, `cold` or `unknown`, before the read"},
        Field{"idleS", &Probe::idle_s, "seconds since the storage was last used"},
    };
  }
};

struct LoopLag {
  static constexpr Text kind = "loop";
  double lag_p50 = 0, lag_p99 = 0, lag_max = 0, cpu = 0, rss = 0, heap = 0;

  static constexpr auto fields() {
    return std::tuple{
        Field{"lagP50", &LoopLag::lag_p50, "how late the loop's timer fired: median"},
        Field{"lagP99", &LoopLag::lag_p99, "99th percentile"},
        Field{"lagMax", &LoopLag::lag_max, "the worst"},
        Field{"cpu", &LoopLag::cpu, "per cent of a core"},
        Field{"rss", &LoopLag::rss, "resident memory, MB"},
        Field{"heap", &LoopLag::heap, "heap in use, MB"},
    };
  }
};

struct Scan {
  static constexpr Text kind = "scan";
  Text mode;
  double ms = 0;
  std::int64_t changed = 0;

  static constexpr auto fields() {
    return std::tuple{
        Field{"mode", &Scan::mode, "`full`, `check`, or `foreign` for another program's sweep"},
        Field{"ms", &Scan::ms, "how long it ran"},
        Field{"changed", &Scan::changed, "folders found changed"},
    };
  }
};

struct Ahead {
  static constexpr Text kind = "ahead";
  Text tag;
  std::int64_t files = 0, done = 0, skipped = 0, bytes = 0;
  double ms = 0;
  bool replaced = false;
  std::optional<double> first_ms, open_ms, idle_s, lookup_ms;
  std::optional<std::int64_t> failed;

  static constexpr auto fields() {
    return std::tuple{
        Field{"tag", &Ahead::tag, "the chapter's path in the library"},
        Field{"files", &Ahead::files, "pages queued"},
        Field{"done", &Ahead::done, "pages warmed"},
        Field{"skipped", &Ahead::skipped, "pages that were warm already, or that their reader reached first"},
        Field{"bytes", &Ahead::bytes, "bytes warmed"},
        Field{"ms", &Ahead::ms, "from the first read's start to the last one's end"},
        Field{"replaced", &Ahead::replaced, "its reader moved elsewhere first"},
        Field{"firstMs", &Ahead::first_ms, "the first read, up to its first chunk"},
        Field{"openMs", &Ahead::open_ms, "of that, finding and opening the file"},
        Field{"idleS", &Ahead::idle_s, "seconds that the storage had been unused before that"},
        Field{"lookupMs", &Ahead::lookup_ms, "the longest that finding and opening a file of the chapter took"},
        Field{"failed", &Ahead::failed, "reads that ended in an error"},
    };
  }
};

struct Scraper {
  static constexpr Text kind = "scraper";
  Text endpoint;
  double ms = 0;
  std::optional<std::int64_t> status;
  std::optional<Text> error;

  static constexpr auto fields() {
    return std::tuple{
        Field{"endpoint", &Scraper::endpoint, "what a service asked its scraper for"},
        Field{"ms", &Scraper::ms, "how long it took"},
        Field{"status", &Scraper::status, "HTTP status"},
        Field{"error", &Scraper::error, "why it failed, in place of a status"},
    };
  }
};

struct Switched {
  static constexpr Text kind = "trace";
  bool on = false;

  static constexpr auto fields() { return std::tuple{Field{"on", &Switched::on, "the trace started, or stopped"}}; }
};

struct Seen {
  static constexpr Text kind = "seen";
  Text path;
  bool warmed = false;
  std::optional<double> first_ms, idle_s, ms;

  static constexpr auto fields() {
    return std::tuple{
        Field{"path", &Seen::path, "the page or one-file chapter that another program has read from"},
        Field{"warmed", &Seen::warmed, "read-ahead got there first"},
        Field{"firstMs", &Seen::first_ms,
              "cold files: from that program's open until its first read finished; in an archive, its longest wait"},
        Field{"idleS", &Seen::idle_s, "cold files: seconds that the storage had been unused before the open"},
        Field{"ms", &Seen::ms, "from its open to its last read, if it closed the file within seconds"},
    };
  }
};

struct PageUsed {
  static constexpr Text kind = "page";
  Text chapter;
  std::int64_t page = 0;
  bool hit = false;
  std::optional<double> saved_ms;

  static constexpr auto fields() {
    return std::tuple{
        Field{"chapter", &PageUsed::chapter, "the chapter's path in the library"},
        Field{"page", &PageUsed::page, "which page a reader came to, from 1"},
        Field{"hit", &PageUsed::hit, "read-ahead had brought it in, and it came without a wait for the storage"},
        Field{"savedMs", &PageUsed::saved_ms, "only in older traces: an estimate, which reports leave out"},
    };
  }
};

struct Deck {
  static constexpr Text kind = "deck";
  Text action, chapter;
  std::optional<std::int64_t> page;
  std::optional<double> ms;

  static constexpr auto fields() {
    return std::tuple{
        Field{"action", &Deck::action, "`kept`: a place went on deck. `hid`: a start ran from it while the disks woke"},
        Field{"chapter", &Deck::chapter, "the chapter's path in the library"},
        Field{"page", &Deck::page, "`kept`: the page, from 1"},
        Field{"ms", &Deck::ms, "`hid`: how long they took"},
    };
  }
};

struct Waste {
  static constexpr Text kind = "waste";
  std::int64_t bytes = 0;

  static constexpr auto fields() { return std::tuple{Field{"bytes", &Waste::bytes, "warmed and never read"}}; }
};

struct Drop {
  static constexpr Text kind = "drop";
  std::int64_t lines = 0;
  Text why;

  static constexpr auto fields() {
    return std::tuple{
        Field{"lines", &Drop::lines, "lines not written"},
        Field{"why", &Drop::why, "`cap` (the day's size limit), `queue` (the disk was too slow) or `error`"},
    };
  }
};

struct MountState {
  static constexpr Text kind = "mount";
  Text point;
  bool stuck = false;
  std::optional<Text> advice;

  static constexpr auto fields() {
    return std::tuple{
        Field{"point", &MountState::point, "where it is mounted"},
        Field{"stuck", &MountState::stuck, "a call to it has gone unanswered for ten seconds"},
        Field{"advice", &MountState::advice, "why read-ahead is off there, as the status says it"},
    };
  }
};

/// Only the flight recorder writes this, in place of quick events that it had no room to keep.
struct Omitted {
  static constexpr Text kind = "omitted";
  std::int64_t loads = 0, reads = 0, batches = 0, hits = 0, misses = 0;

  static constexpr auto fields() {
    return std::tuple{
        Field{"loads", &Omitted::loads, "quick page loads"},
        Field{"reads", &Omitted::reads, "quick `seen` lines that had a time"},
        Field{"batches", &Omitted::batches, "quick `ahead` lines"},
        Field{"hits", &Omitted::hits, "`page` lines that were hits"},
        Field{"misses", &Omitted::misses, "those that were not"},
    };
  }
};

using AllEvents = std::tuple<Request, Hello, Resource, View, Stall, Frames, Probe, LoopLag, Scan, Ahead, Scraper,
                             Switched, Seen, PageUsed, Deck, Waste, Drop, MountState, Omitted>;

}  // namespace pagewarm::trace
