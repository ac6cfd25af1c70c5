#include "tests/support/fake_storage.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace pagewarm::support {

storage::Path path_of(std::string_view text) { return storage::Path::parse(text).value(); }

class FakeStorage::OpenFile final : public storage::File {
 public:
  OpenFile(FakeStorage& owner, storage::Path path, const Node& node)
      : owner_(owner), path_(std::move(path)), attributes_(node.attributes), bytes_(node.bytes) {}

  [[nodiscard]] const storage::Attributes& attributes() const override { return attributes_; }

  Result<std::size_t> read(std::uint64_t offset, std::span<char> out) override {
    if (const Result<> let = owner_.arrive("read", path_, {offset, out.size()}); !let) return fail(let.error());
    return part({offset, out.size()}).copy(out.data(), out.size());
  }

  Result<> warm(storage::Extent extent) override { return owner_.arrive("warm", path_, extent); }
  [[nodiscard]] storage::Residency residency(storage::Extent) override { return storage::Residency::unknown; }
  void evict(storage::Extent extent) override { std::ignore = owner_.arrive("evict", path_, extent); }

 private:
  [[nodiscard]] std::string_view part(storage::Extent extent) const {
    return std::string_view(*bytes_).substr(std::min<std::uint64_t>(extent.offset, bytes_->size()), extent.length);
  }

  FakeStorage& owner_;
  storage::Path path_;
  storage::Attributes attributes_;
  std::shared_ptr<const std::string> bytes_;
};

FakeStorage::FakeStorage(const std::vector<std::string>& roots) {
  for (const std::string& root : roots) roots_.push_back(path_of(root));
  if (roots.empty()) roots_.emplace_back();
  make_folder("");
  mount("", "ext4");
}

void FakeStorage::put(std::string_view path, std::string bytes) {
  const std::lock_guard lock(mutex_);
  Node& node = make(path_of(path), storage::Type::file);
  node.attributes.size = bytes.size();
  node.bytes = std::make_shared<const std::string>(std::move(bytes));
  touch(node);
}

void FakeStorage::make_folder(std::string_view path) {
  const std::lock_guard lock(mutex_);
  make(path_of(path), storage::Type::folder);
}

void FakeStorage::remove(std::string_view path) {
  const storage::Path gone = path_of(path);
  const std::lock_guard lock(mutex_);
  Node& parent = nodes_.at(gone.parent());
  parent.entries.erase(std::string(gone.name()));
  touch(parent);
  std::erase_if(nodes_, [&](const auto& node) { return gone.contains(node.first); });
}

void FakeStorage::fail_below(std::string_view path, int code) {
  const std::lock_guard lock(mutex_);
  failures_[path_of(path)] = code;
}

void FakeStorage::hang_below(std::string_view path) {
  const std::lock_guard lock(mutex_);
  hung_.push_back(path_of(path));
}

void FakeStorage::resume() {
  const std::lock_guard lock(mutex_);
  hung_.clear();
  resumed_.notify_all();
}

void FakeStorage::mount(std::string_view path, std::string type) {
  const std::lock_guard lock(mutex_);
  mounts_[path_of(path)] = {.id = ++changes_, .point = "/" + std::string(path), .type = std::move(type)};
}

std::vector<FakeStorage::Call> FakeStorage::calls(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  std::vector<Call> chosen = calls_;
  std::erase_if(chosen, [&](const Call& call) { return !name.empty() && call.name != name; });
  return chosen;
}

std::uint64_t FakeStorage::bytes_read() const {
  std::uint64_t bytes = 0;
  for (const Call& call : calls("read")) bytes += call.extent.length;
  return bytes;
}

void FakeStorage::forget_calls() {
  const std::lock_guard lock(mutex_);
  calls_.clear();
}

Result<storage::Attributes> FakeStorage::stat(const storage::Path& path) {
  if (const Result<> let = arrive("stat", path); !let) return fail(let.error());
  const std::lock_guard lock(mutex_);
  const auto node = nodes_.find(path);
  if (node == nodes_.end()) return fail_errno(ENOENT, "open " + path.text());
  return node->second.attributes;
}

Result<std::vector<storage::Entry>> FakeStorage::list(const storage::Path& folder) {
  if (const Result<> let = arrive("list", folder); !let) return fail(let.error());
  std::vector<storage::Entry> entries;
  if (folder.is_top() && !roots_.front().is_top()) {
    for (const storage::Path& root : roots_) entries.push_back({root.text(), storage::Type::folder});
    return entries;
  }
  const std::lock_guard lock(mutex_);
  const auto node = nodes_.find(folder);
  if (node == nodes_.end() || node->second.bytes) return fail_errno(ENOENT, "open " + folder.text());
  for (const auto& [name, type] : node->second.entries) entries.push_back({name, type});
  return entries;
}

Result<std::shared_ptr<storage::File>> FakeStorage::open(const storage::Path& path) {
  if (const Result<> let = arrive("open", path); !let) return fail(let.error());
  const std::lock_guard lock(mutex_);
  const auto node = nodes_.find(path);
  if (node == nodes_.end() || !node->second.bytes) return fail_errno(ENOENT, "open " + path.text());
  return std::make_shared<OpenFile>(*this, path, node->second);
}

std::shared_ptr<const storage::Mount> FakeStorage::mount_of(const storage::Path& path) const {
  const std::lock_guard lock(mutex_);
  storage::Path point = path;
  while (!mounts_.contains(point)) point = point.parent();
  return std::make_shared<const storage::Mount>(mounts_.at(point));
}

Result<> FakeStorage::arrive(const char* name, const storage::Path& path, storage::Extent extent) {
  std::unique_lock lock(mutex_);
  calls_.push_back({name, path.text(), extent});
  resumed_.wait(lock, [&] { return std::ranges::none_of(hung_, [&](const auto& top) { return top.contains(path); }); });
  for (const auto& [top, code] : failures_) {
    if (code != 0 && top.contains(path)) return fail_errno(code, name + (" " + path.text()));
  }
  return {};
}

FakeStorage::Node& FakeStorage::make(const storage::Path& path, storage::Type type) {
  if (const auto known = nodes_.find(path); known != nodes_.end()) return known->second;
  if (!path.is_top()) {
    Node& parent = make(path.parent(), storage::Type::folder);
    parent.entries.emplace(path.name(), type);
    touch(parent);
  }
  Node& node = nodes_[path];
  touch(node);
  node.attributes.type = type;
  node.attributes.inode = changes_;
  return node;
}

void FakeStorage::touch(Node& node) { node.attributes.modified_ns = ++changes_ * 1'000'000'000; }

}  // namespace pagewarm::support
