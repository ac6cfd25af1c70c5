#include "daemon/scan/scanner.h"

#include <algorithm>
#include <utility>

#include "daemon/scan/root_scanner.h"

namespace pagewarm::scan {

using Depth = RootScanner::Depth;

Scanner::Scanner(loop::Loop& loop, loop::StoragePools& pools, storage::Storage& storage, library::Library& library,
                 trace::Tracer& tracer, Options options)
    : options_(std::move(options)),
      check_timer_(loop, [this] { check_series(); }),
      release_timer_(loop, [&library] { library.release_unused(5min); }) {
  const auto scanned = [this](const storage::Path& folder, bool changed) {
    for (const Listener& listener : listeners_) listener(folder, changed);
  };
  const auto leaves = [this](const std::vector<storage::Path>& folders) {
    if (on_leaves_) on_leaves_(folders);
  };
  const RootScanner::Context context{loop,    pools, storage, library.index(), tracer, options_.first_retry,
                                     scanned, leaves};
  for (const storage::Path& root : storage.roots()) {
    const std::optional<std::string> location = options_.location_of ? options_.location_of(root) : std::nullopt;
    roots_.push_back(std::make_unique<RootScanner>(context, root, location.value_or(root.text())));
  }
  if (options_.check_interval > Duration::zero() && options_.series_being_read) {
    check_timer_.every(options_.check_interval);
  }
  release_timer_.every(1min);
}

Scanner::~Scanner() = default;

bool Scanner::ready() const {
  return std::ranges::all_of(roots_, &RootScanner::is_settled) && std::ranges::any_of(roots_, &RootScanner::is_usable);
}

std::vector<api::RootStatus> Scanner::status() const {
  std::vector<api::RootStatus> statuses;
  statuses.reserve(roots_.size());
  for (const auto& root : roots_) statuses.push_back(root->status());
  return statuses;
}

void Scanner::rescan(const storage::Path& folder) {
  if (RootScanner* root = root_holding(folder)) root->scan(Depth::additions, folder);
}

void Scanner::rescan_all() {
  for (const auto& root : roots_) root->scan(Depth::everything, root->root());
}

void Scanner::mount_changed(const storage::MountChange& change) {
  if (RootScanner* root = root_holding(change.folder); root != nullptr && change.has_other_files) {
    root->mount_changed(change);
  }
}

void Scanner::request_failed(const storage::Path& path) {
  if (RootScanner* root = root_holding(path)) root->verify();
}

void Scanner::in_use(const storage::Path& path) {
  if (RootScanner* root = root_holding(path); root != nullptr && root->is_away()) root->verify();
}

void Scanner::after_each_scan(Listener listener) { listeners_.push_back(std::move(listener)); }

RootScanner* Scanner::root_holding(const storage::Path& path) const {
  const auto found = std::ranges::find_if(roots_, [&](const auto& root) { return root->root().contains(path); });
  return found == roots_.end() ? nullptr : found->get();
}

void Scanner::check_series() {
  const std::vector<storage::Path> being_read = options_.series_being_read(options_.check_interval);
  for (const storage::Path& series : being_read) {
    if (RootScanner* root = root_holding(series)) root->scan(Depth::series, series);
  }
  // Another machine can fill an empty root without any event here.
  for (const auto& root : roots_) {
    if (root->is_away() &&
        std::ranges::any_of(being_read, std::bind_front(&RootScanner::shares_mount_with, root.get()))) {
      root->verify();
    }
  }
}

}  // namespace pagewarm::scan
