#include "daemon/serve/page_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

namespace pagewarm::serve {
namespace {

/// Small for a cold file, so that `first` times the seek and not the transfer.
constexpr std::uint64_t cold_first_bytes = 64 << 10;
/// Past this, the request in front is held up by latency or by its client, and reading beside it costs it nothing.
constexpr Duration max_wait_in_line = 200ms;

}  // namespace

Buffers::Buffer Buffers::borrow(std::uint64_t wanted) {
  const std::size_t left = pool_bytes - std::min<std::size_t>(lent_bytes_, pool_bytes);
  const auto size =
      static_cast<std::size_t>(std::min<std::uint64_t>(wanted, std::clamp(left / 8, min_bytes, max_bytes)));
  lent_bytes_ += size;
  const auto give_back = [this, size](const char* memory) {
    delete[] memory;
    lent_bytes_ -= size;
  };
  return {{new char[size], give_back}, size};
}

// Nothing has been sent yet, so a file that changes under the first attempt costs its reader no error.
Result<http::Chunk> PageSource::start(std::shared_future<void> earlier) {
  earlier_ = std::move(earlier);
  Result<http::Chunk> chunk = try_to_start();
  for (int retries = 2; retries > 0 && !chunk && chunk.error().code == EAGAIN; --retries) chunk = try_to_start();
  return chunk;
}

Result<http::Chunk> PageSource::try_to_start() {
  remaining_ = {};
  const Result<library::Item> item = library_.find(path_);
  stat_ = elapsed();
  if (!item) return fail(item.error());
  select(item->attributes, item->size);
  if (request_.method == "HEAD" || selection_.length == 0) {
    open_ = first_ = read_end_ = stat_.load();
    return http::Chunk{};
  }
  if (const Result<> opened = open(*item); !opened) return fail(opened.error());
  Result<http::Chunk> chunk = read(residency_ == storage::Residency::warm ? Buffers::max_bytes : cold_first_bytes);
  first_ = read_end_ = elapsed();
  disk_ = first_.load() - open_.load();
  last_timing_ = {residency_, disk_, has_more() ? std::nullopt : std::optional(first_.load())};
  return chunk;
}

Result<http::Chunk> PageSource::next(TimePoint asked) {
  const storage::Extent wanted{remaining_.offset, std::min<std::uint64_t>(remaining_.length, Buffers::max_bytes)};
  const storage::Residency residency = file_->residency(wanted);
  if (residency != storage::Residency::warm) file_->request(wanted);
  const TimePoint began = Clock::now();
  Result<http::Chunk> chunk = read(Buffers::max_bytes);
  const TimePoint now = Clock::now();
  last_timing_ = {residency, now - began};
  read_end_ = now - request_.arrived;
  disk_ = disk_.load() + (now - asked);
  if (!has_more()) last_timing_.took = disk_.load() + open_.load();
  return chunk;
}

// A copy or a rename can bring other bytes under the old size and modification time, but not under the old change time
// and inode too.
void PageSource::select(const storage::Attributes& attributes, std::uint64_t size) {
  const std::int64_t latest_ns = std::max(attributes.modified_ns, attributes.changed_ns);
  etag_ = fmt::format("\"{:x}-{:x}-{:x}-{:x}\"", attributes.size, attributes.modified_ns, attributes.changed_ns,
                      attributes.inode);
  representation_ = {size, etag_, latest_ns / 1'000'000'000};
  selection_ = http::select(request_, representation_);
}

Result<> PageSource::open(const library::Item& item) {
  Result<std::shared_ptr<storage::File>> file = library_.open(item);
  open_ = elapsed();
  if (!file) return fail(file.error());
  file_ = std::move(*file);
  file_path_ = item.file;
  stored_ = item.stored;

  request_if_cold(item.archive ? item.stored : storage::Extent{selection_.offset, selection_.length});
  Result<formats::Content> content = library_.content_of(item, *file_);
  if (!content && file_->was_rewritten()) return fail(library::changed_error(item.file));
  if (!content) return content.error().fault == Fault::broken ? distrust(content.error()) : fail(content.error());
  content_ = std::move(*content);
  remaining_ = {content_.extent.offset + selection_.offset, selection_.length};
  // Whoever puts a page together from ranges needs the one that ends it, so that one vouches for all of the page.
  if (remaining_.end() != content_.extent.end()) content_.crc.reset();
  return checksum_skipped_bytes();
}

// Asked for as a whole, a page costs one seek and one round trip, however many reads then take it in.
void PageSource::request_if_cold(storage::Extent wanted) {
  wanted.length = std::min<std::uint64_t>(wanted.length, Buffers::max_bytes);
  residency_ = file_->residency(wanted);
  if (residency_ == storage::Residency::warm) return;
  if (earlier_.valid()) earlier_.wait_for(max_wait_in_line);
  file_->request(wanted);
}

Result<> PageSource::checksum_skipped_bytes() {
  crc_ = 0;
  for (std::uint64_t at = content_.extent.offset; content_.crc && at < remaining_.offset;) {
    const Result<http::Chunk> skipped = copy({at, remaining_.offset - at});
    if (!skipped) return fail(skipped.error());
    at += skipped->bytes.size();
  }
  return {};
}

Result<http::Chunk> PageSource::read(std::uint64_t max_bytes) {
  Result<http::Chunk> chunk =
      content_.unpacked ? http::Chunk{content_.unpacked,
                                      std::string_view(*content_.unpacked).substr(remaining_.offset, remaining_.length)}
                        : copy({remaining_.offset, std::min(max_bytes, remaining_.length)});
  if (!chunk) return chunk;
  last_extent_ = {remaining_.offset - content_.extent.offset, chunk->bytes.size()};
  remaining_ = {remaining_.offset + chunk->bytes.size(), remaining_.length - chunk->bytes.size()};
  if (has_more()) return chunk;
  if (file_->was_rewritten()) return fail(library::changed_error(path_));
  if (!content_.crc || *content_.crc == crc_) return chunk;
  return distrust(library::checksum_error(path_));
}

// The damage may be in the cache alone, as when it holds bytes of a file that this one replaced. Left there, it would
// fail every later request too. The kernel spares a page that is on deck until its place has moved on.
tl::unexpected<Error> PageSource::distrust(Error damage) {
  library_.forget_directory(file_path_);
  file_->evict(stored_);
  return fail(std::move(damage));
}

// A copy, because bytes that are spliced or sent from the page cache can change until the client has them.
Result<http::Chunk> PageSource::copy(storage::Extent extent) {
  Buffers::Buffer buffer = buffers_.borrow(extent.length);
  const Result<std::size_t> got = file_->read(extent.offset, {buffer.memory.get(), buffer.size});
  if (!got) return fail(got.error());
  if (*got == 0) return fail(library::changed_error(path_));
  const std::string_view bytes(buffer.memory.get(), *got);
  if (content_.crc) crc_ = formats::crc32_of(bytes, crc_);
  return http::Chunk{std::move(buffer.memory), bytes};
}

http::Head PageSource::head() const {
  http::Head head = http::head_for(selection_, representation_);
  const std::string_view type = naming::media_type(path_.name());
  const auto hundredths = stat_.load() / 10us;
  head.headers.emplace_back("Content-Type", type);
  // Asking each time is what keeps a replaced page, or one whose reader has signed out, from showing.
  head.headers.emplace_back("Cache-Control", "private, no-cache");
  head.headers.emplace_back("Server-Timing", fmt::format("stat;dur={}.{:02}", hundredths / 100, hundredths % 100));
  // A library file must never run as a page of this origin. Browsers show a PDF in a sandbox of their own, and refuse
  // to show one at all inside this one. A player fetches its file again, which it may do only from the same origin.
  head.headers.emplace_back("X-Content-Type-Options", "nosniff");
  const bool plays = naming::medium_of(path_.name()) != naming::Medium::print;
  if (type != "application/pdf") {
    head.headers.emplace_back("Content-Security-Policy", plays ? "sandbox allow-same-origin" : "sandbox");
  }
  return head;
}

void PageSource::report(http::Phases& phases) const {
  const auto known = [](Duration time) { return time == Duration::zero() ? std::nullopt : std::optional(time); };
  phases.stat = known(stat_);
  phases.open = known(open_);
  phases.first = known(first_);
  phases.read_end = known(read_end_);
  phases.disk = disk_;
  phases.cache = storage::name_of(residency_);
}

}  // namespace pagewarm::serve
