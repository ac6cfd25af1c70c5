#include "daemon/serve/page_source.h"

#include <algorithm>
#include <cerrno>

#include "daemon/serve/pipes.h"

namespace pagewarm::serve {
namespace {

/// Small for a cold file, so that `first` times the seek and not the transfer.
constexpr std::uint64_t cold_first_bytes = 64 << 10;
/// Past this, the request in front is held up by latency or by its client, and reading beside it costs it nothing.
constexpr Duration longest_turn = 200ms;

std::string_view name_of(storage::Residency residency) {
  if (residency == storage::Residency::unknown) return "unknown";
  return residency == storage::Residency::warm ? "warm" : "cold";
}

}  // namespace

Result<http::Chunk> PageSource::start(int pipe, std::shared_future<void> earlier) {
  earlier_ = std::move(earlier);
  const Result<library::Item> item = library_.find(path_);
  stat_ = elapsed();
  if (!item) return fail(item.error());
  select(item->attributes, item->size);
  if (request_.method == "HEAD" || selection_.length == 0) {
    open_ = first_ = read_end_ = stat_.load();
    return http::Chunk{};
  }
  if (const Result<> opened = open(*item); !opened) return fail(opened.error());

  Result<http::Chunk> chunk = read(pipe, residency_ == storage::Residency::warm ? Pipe::capacity : cold_first_bytes);
  first_ = read_end_ = elapsed();
  disk_ = first_.load() - open_.load();
  return chunk;
}

Result<http::Chunk> PageSource::next(int pipe, TimePoint asked) {
  content_.file->request({remaining_.offset, std::min<std::uint64_t>(remaining_.length, Pipe::capacity)});
  Result<http::Chunk> chunk = read(pipe, Pipe::capacity);
  const TimePoint now = Clock::now();
  read_end_ = now - request_.arrived;
  disk_ = disk_.load() + (now - asked);
  // Without its last chunk, a body of old and new bytes cannot pass for whole.
  if (chunk && !has_more() && content_.file->was_rewritten()) {
    return fail(Fault::system, path_.text() + " was changed while it was being sent; try again");
  }
  return chunk;
}

void PageSource::select(const storage::Attributes& attributes, std::uint64_t size) {
  version_ = {attributes, size};
  selection_ = version_.select(request_);
}

Result<> PageSource::open(const library::Item& item) {
  // Opening a page in an archive reads from it, so the archive is opened, and asked about its cache, before that.
  std::shared_ptr<storage::File> archive = item.opened;
  if (item.archive) {
    if (!archive) archive = storage_.open(item.file).value_or(nullptr);
    open_ = elapsed();
    if (archive) look_at_cache(*archive, item.stored);
  }
  Result<library::Content> content = library_.open(item);
  if (!item.archive) open_ = elapsed();
  if (!content) return fail(content.error());
  content_ = std::move(*content);

  if (!item.archive && content_.file->attributes() != item.attributes) {
    select(content_.file->attributes(), content_.extent.length);
  }
  remaining_ = {(content_.unpacked ? 0 : content_.extent.offset) + selection_.offset, selection_.length};
  if (!item.archive) look_at_cache(*content_.file, remaining_);
  return {};
}

// Asked for as a whole, a page costs one seek and one round trip, however many reads then take it in.
void PageSource::look_at_cache(storage::File& file, storage::Extent wanted) {
  wanted.length = std::min<std::uint64_t>(wanted.length, Pipe::capacity);
  residency_ = file.residency(wanted);
  if (residency_ == storage::Residency::warm) return;
  if (earlier_.valid()) earlier_.wait_for(longest_turn);
  file.request(wanted);
}

Result<http::Chunk> PageSource::read(int pipe, std::uint64_t most) {
  if (!has_more()) return http::Chunk{};
  if (content_.unpacked) {
    const storage::Extent all = std::exchange(remaining_, {});
    return http::Chunk{content_.unpacked, std::string_view(*content_.unpacked).substr(all.offset, all.length)};
  }

  const storage::Extent extent{remaining_.offset, std::min(most, remaining_.length)};
  Result<http::Chunk> chunk = pipe >= 0 ? splice(extent, pipe) : copy(extent);
  if (!chunk) return chunk;

  const std::uint64_t got = chunk->piped + chunk->bytes.size();
  if (got == 0) return fail(Fault::system, path_.text() + " was cut short while it was being sent; try again");
  remaining_ = {remaining_.offset + got, remaining_.length - got};
  return chunk;
}

Result<http::Chunk> PageSource::splice(storage::Extent extent, int pipe) {
  const Result<std::size_t> piped = content_.file->splice(extent, pipe);
  if (piped) return http::Chunk{.pipe = pipe, .piped = *piped};
  // Some file systems cannot splice.
  return piped.error().code == EINVAL ? copy(extent) : fail(piped.error());
}

Result<http::Chunk> PageSource::copy(storage::Extent extent) {
  const auto bytes = buffers_.borrow(extent.length);
  const Result<std::size_t> got = content_.file->read(extent.offset, *bytes);
  if (!got) return fail(got.error());
  return http::Chunk{bytes, std::string_view(*bytes).substr(0, *got)};
}

void PageSource::report(http::Phases& phases) const {
  const auto known = [](Duration time) { return time == Duration::zero() ? std::nullopt : std::optional(time); };
  phases.stat = known(stat_);
  phases.open = known(open_);
  phases.first = known(first_);
  phases.read_end = known(read_end_);
  phases.disk = disk_;
  phases.cache = name_of(residency_);
}

}  // namespace pagewarm::serve
