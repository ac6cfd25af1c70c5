#pragma once

#include <functional>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "readahead/deck/entry.h"

namespace pagewarm::engine {

/// Remembers every place, from every source. A place goes when it is old, when its reader has read on from it, or when
/// its server or a person says so. It never goes because its file cannot be found.
class Places {
 public:
  static constexpr std::size_t max = 16'384;

  /// One of a server's, in the order of its viewer's list.
  struct Listed {
    Place place;
    bool is_playing = false, has_just_stopped = false;
  };
  using Filter = std::function<bool(const Entry&)>;

  explicit Places(Env& env) : env_(env) {}

  /// One that was stored, with its id.
  void restore(Place place);
  void keep(const Stop& stop);
  void arrived(const Path& chapter);
  /// These are now all of that server's.
  void list(std::string_view server, std::vector<Listed> listed);
  /// In place of the others that this user has added in that chapter.
  void add(Place place);
  /// Makes the likeliest of those that `accepts` stay, as if it had been added. False if there is none.
  bool pin(const Filter& accepts);
  std::size_t remove(const Filter& accepts);
  void renamed(const Path& from, const Path& to);

  /// Takes in what planning has found out.
  void planned(Entry& entry);
  /// Those that are too old, and those that the last ranking found to have been carried on from.
  void forget_old();
  /// Brings up to date the index by which a stream finds the places in its chapter.
  void index();
  /// See `Streams::DeckCalls`.
  [[nodiscard]] std::optional<Resume> find(const Client& client, const Chapter& chapter,
                                           std::optional<std::size_t> page) const;
  [[nodiscard]] std::vector<Extent> bytes_in(const Chapter& chapter) const;

  [[nodiscard]] const std::map<PlaceId, EntryPtr>& all() const { return entries_; }
  PlaceId last_id = 0;
  bool has_changed = false;  ///< Since the deck last ranked them.

 private:
  [[nodiscard]] bool is_established(const Place& place) const;
  [[nodiscard]] std::span<const EntryPtr> in(const Path& chapter) const;
  Entry& make(Place place);
  void touch(Entry& entry, bool has_moved);
  void seek_origin(Entry& entry);

  Env& env_;
  std::map<PlaceId, EntryPtr> entries_;
  std::unordered_map<std::string, std::vector<EntryPtr>> by_chapter_;
  std::unordered_map<std::uint64_t, Entry*> by_stream_;
};

}  // namespace pagewarm::engine
