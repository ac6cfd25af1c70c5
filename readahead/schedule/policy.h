#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/time.h"

namespace pagewarm::engine {

/// The numbers that decide what is read ahead and what is held. `replay-month --rules` shows what the rules are worth,
/// by replaying real programs with each taken out in turn.
struct Policy {
  // Following.
  Duration pause = 30ms;       ///< A program that goes on by itself is back sooner than this.
  std::size_t growth = 6;      ///< A window starts at this many pages, and gains as many for each that is used.
  std::size_t slow_start = 8;  ///< Until a stream has used this many, its window is on loan from its disk.
  int max_loans = 48;          ///< Pages. Only use pays a loan back, so a scan runs dry.
  Duration max_lead = 5min;    ///< The furthest that a window reaches, at its stream's pace.
  Duration max_rest = 5s;      ///< A full window waits until half of it is used, or its disk has been idle this long.
  Duration linger = 50s;       ///< After this much silence nothing more is read, and files are closed.
  Duration player_delay = 2s;  ///< A scan has left a film by then, and a player has a buffer to wait with.
  std::size_t sweep_chapters = 9;  ///< More chapters than this, begun one after another, are not looked up.
  Duration sweep_gap = 8s;         ///< The silence that ends such a sweep.

  // Ranking: see deck/rank.h.
  Duration even_odds = 20s;  ///< A stop after this much attention is as likely to be resumed as not.
  Duration glance = 5s;      ///< The attention for a file that was read too quickly to tell. Less replaces no place.
  Duration max_return_credit = 5min;  ///< Coming back to a place earns the time away, up to this.
  double burst_scale = 12;  ///< In a burst of this many places, the last but one has a quarter of the last one's odds.
  Duration age_scale = 3 * 24h;       ///< A place that was read has a quarter of its odds at this age...
  double depth_scale = 3;             ///< ...and a server's has with this many before it in its list.
  double arrival_odds = 0.05;         ///< Most of what arrives is not played for days.
  double min_chance_per_mb = 0.0002;  ///< Below this, a place with less than even odds is not worth reading.
  Duration forget_after = 30 * 24h;

  // Holding: see deck/start.h.
  Duration awake_for = 1min;  ///< No disk goes to sleep sooner than this after a read.
  Duration settle = 3s;       ///< A place is filled once it has not moved for this long.
  Duration between_rehearsals = 30s;
  std::size_t pages_around = 8;   ///< A service preloads past the page that is shown, and behind it on coming back.
  Duration video_behind = 45s;    ///< Also the longest silence that counts as playing, and not as a pause.
  Duration sound_around = 20min;  ///< A browser reads sound this far past its listener, who may also have paused.
  std::uint64_t sound_span_bytes = 64 << 20;      ///< The most of that, or of a file that was read to its end, to hold.
  std::uint64_t player_buffer_bytes = 180 << 20;  ///< mpv reads the end of a film at once, and plays it in silence.
  std::uint64_t whole_chapter_bytes = 128 << 20;  ///< For a service that copies a chapter before it shows a page.
  std::uint64_t false_start_bytes = 128 << 20;    ///< What Jellyfin remuxes from 0:00 before a browser's seek stops it.
};

/// What the machine and the settings allow. It changes with the memory that is free.
struct Limits {
  std::uint64_t budget_bytes = 256 << 20;  ///< Warmed and not yet read.
  std::uint64_t deck_bytes = 0;
  bool has_deck = false;
  std::size_t open_files = 512, deck_descriptors = 4096;
  std::size_t unread_holds = 0;              ///< How many reads ahead may be held until their readers come.
  std::optional<std::size_t> reads_at_once;  ///< In place of each disk's adaptive limit.
  std::optional<double> bytes_per_second;
  std::uint64_t memory_page_bytes = 4096;  ///< The least that the kernel caches: up to 64 KiB on ARM.
};

}  // namespace pagewarm::engine
