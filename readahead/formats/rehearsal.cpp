#include "readahead/formats/rehearsal.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/helper_process.h"
#include "readahead/formats/rehearsal_protocol.h"
#include "readahead/formats/unpack.h"
#include "readahead/naming/file_names.h"
#include "readahead/storage/extents.h"

namespace pagewarm::formats {
namespace {

using storage::Extent;

/// The helper gets no environment, since that may hold secrets.
Result<> start(HelperProcess& helper, const RehearsalOptions& options) {
  std::array<char*, 1> no_environment{};
  Result<> started = helper.start(options.program, rehearsal::program_name, no_environment.data(), options.patience);
  const auto unusable = [&](std::string_view why) {
    return fail(Fault::broken, fmt::format("video and audio are not held, because {} {}", options.program, why));
  };
  if (!started && started.error().code == ENOENT) return unusable("is missing");
  if (!started && started.error().code != EACCES && started.error().code != ENOEXEC) return started;
  const std::optional<Message> greeting = started ? receive_message(helper.socket()) : std::nullopt;
  if (greeting && greeting->words == std::vector<std::uint64_t>{rehearsal::ready}) return {};
  return unusable("does not start: run it to see why");
}

class Rehearsal final : public Player {
 public:
  Rehearsal(std::string_view name, std::shared_ptr<storage::File> file, RehearsalOptions options)
      : name_(name), file_(std::move(file)), size_(file_->attributes().size), options_(std::move(options)) {}

  Result<> open() {
    if (Result<> started = start(helper_, options_); !started) return started;
    std::vector<std::uint64_t> command{rehearsal::open, size_, options_.max_probe_bytes};
    for (const unsigned char byte : naming::extension_of(name_)) command.push_back(byte);
    const Result<std::uint64_t> duration_ms = ask(command);
    if (!duration_ms) return fail(duration_ms.error());
    if (*duration_ms == 0) return refuse("it does not say how long it is");
    duration_ = seconds_in(*duration_ms);
    opening_ = take_extents();
    return {};
  }

  [[nodiscard]] double duration() const override { return duration_; }
  [[nodiscard]] std::vector<Extent> opening() const override { return opening_; }

  Result<double> time_at(std::uint64_t offset) override {
    const Result<std::uint64_t> ms = ask(std::array<std::uint64_t, 2>{rehearsal::time_at, offset});
    if (!ms) return fail(ms.error());
    return std::min(seconds_in(*ms), duration_);
  }

  // What `time_at` has read stays noted, since the seek may no longer need to read it: Matroska's cues, for one.
  Result<Played> play(double from, double to) override {
    const auto ms = [this](double seconds) {
      return static_cast<std::uint64_t>(std::clamp(seconds, 0.0, duration_) * 1000);
    };
    const Result<std::uint64_t> offset = ask(std::array<std::uint64_t, 3>{rehearsal::play, ms(from), ms(to)});
    if (!offset) return fail(offset.error());
    return Played{take_extents(), std::min(*offset, size_ - 1)};
  }

 private:
  static constexpr std::uint64_t block_bytes = 256 << 10;

  static double seconds_in(std::uint64_t ms) { return static_cast<double>(ms) / 1000; }

  [[nodiscard]] tl::unexpected<Error> refuse(std::string_view reason) const {
    return fail(Fault::broken, fmt::format("cannot tell what playing {} takes: {}", name_, reason));
  }

  Result<std::uint64_t> ask(std::span<const std::uint64_t> command) {
    for (bool is_sent = send_message(helper_.socket(), command); is_sent;) {
      const std::vector<std::uint64_t> reply = receive_message(helper_.socket()).value_or(Message{}).words;
      if (reply.size() == 2 && reply[0] == rehearsal::done) return reply[1];
      if (!reply.empty() && reply[0] == rehearsal::failed) return refuse(std::string(reply.begin() + 1, reply.end()));
      const bool is_read = reply.size() == 3 && reply[0] == rehearsal::read;
      if (!is_read || reply[2] > std::min(size_, rehearsal::max_read_bytes) || reply[1] > size_ - reply[2]) break;
      const Result<std::string> bytes = read({reply[1], reply[2]});
      if (!bytes) return fail(bytes.error());
      is_sent = send_bytes(helper_.socket(), *bytes);
    }
    return refuse(fmt::format("{} hung or crashed on it", rehearsal::program_name));
  }

  Result<std::string> read(Extent extent) {
    bytes_read_ += std::max<std::uint64_t>(extent.length, 4096);
    if (bytes_read_ > options_.max_bytes) return refuse(fmt::format("that is over {} MB", options_.max_bytes >> 20));
    extents_.push_back(extent);
    for (std::uint64_t block = extent.offset / block_bytes; block * block_bytes < extent.end(); ++block) {
      if (!fetched_.insert(block).second) continue;
      const Extent whole{block * block_bytes, block_bytes};
      if (const Result<> fetched = options_.fetch ? options_.fetch(whole) : file_->warm(whole); !fetched)
        return fail(fetched.error());
    }
    return read_extent(*file_, extent);
  }

  /// Other builds and buffers of the library read a little more on each side.
  std::vector<Extent> take_extents() {
    constexpr std::uint64_t margin = 64 << 10;
    for (Extent& extent : extents_) {
      const std::uint64_t offset = extent.offset - std::min(extent.offset, margin);
      extent = {offset, std::min(extent.end() + margin, size_) - offset};
    }
    return storage::merged(std::exchange(extents_, {}));
  }

  const std::string name_;
  const std::shared_ptr<storage::File> file_;
  const std::uint64_t size_;
  const RehearsalOptions options_;
  HelperProcess helper_;
  double duration_ = 0;
  std::vector<Extent> opening_, extents_;
  std::set<std::uint64_t> fetched_;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace

std::string rehearsal_program() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).replace_filename(rehearsal::program_name);
}

Result<> check_rehearsal(const RehearsalOptions& options) {
  HelperProcess helper;
  return start(helper, options);
}

Result<std::unique_ptr<Player>> rehearse(std::string_view name, std::shared_ptr<storage::File> file,
                                         RehearsalOptions options) {
  auto rehearsal = std::make_unique<Rehearsal>(name, std::move(file), std::move(options));
  if (const Result<> opened = rehearsal->open(); !opened) return fail(opened.error());
  return rehearsal;
}

}  // namespace pagewarm::formats
