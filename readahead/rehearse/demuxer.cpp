#include "readahead/rehearse/demuxer.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <tuple>

extern "C" {
#include <libavformat/avformat.h>
}

namespace pagewarm::rehearse {
namespace {

/// None of these opens another file, as a playlist's demuxer would.
constexpr const char* demuxers =
    "aac,ac3,aiff,ape,asf,avi,dsf,dts,dtshd,eac3,flac,flv,matroska,mlp,mov,mp3,mpc,mpc8,mpeg,mpegts,ogg,sup,truehd,"
    "w64,wav,wv";

tl::unexpected<Error> failure(int code) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(code, text.data(), text.size());
  // A demuxer that is not among those gives EINVAL, and one that finds nothing that it knows gives any of these.
  const bool is_unplayable = code == AVERROR_INVALIDDATA || code == AVERROR_EOF || code == AVERROR(EINVAL);
  return fail(Fault::broken, is_unplayable ? "it is damaged, or no video or audio" : text.data());
}

std::uint64_t scaled(std::uint64_t value, std::uint64_t times, std::uint64_t over) {
  return static_cast<std::uint64_t>(static_cast<double>(value) * static_cast<double>(times) /
                                    static_cast<double>(std::max<std::uint64_t>(over, 1)));
}

}  // namespace

Demuxer::Demuxer(Read read) : read_(std::move(read)), packet_(av_packet_alloc()) { av_log_set_level(AV_LOG_QUIET); }

Demuxer::~Demuxer() {
  av_packet_free(&packet_);
  avformat_close_input(&format_);
  if (io_ != nullptr) av_free(io_->buffer);
  avio_context_free(&io_);
}

int Demuxer::read_bytes(void* self, std::uint8_t* buffer, int size) {
  Demuxer& it = *static_cast<Demuxer*>(self);
  if (it.position_ >= it.size_) return AVERROR_EOF;
  const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(size, it.size_ - it.position_));
  it.read_(it.position_, {reinterpret_cast<char*>(buffer), count});
  it.position_ += count;
  return static_cast<int>(count);
}

std::int64_t Demuxer::seek_bytes(void* self, std::int64_t offset, int whence) {
  Demuxer& it = *static_cast<Demuxer*>(self);
  if (whence == AVSEEK_SIZE) return static_cast<std::int64_t>(it.size_);
  if (whence != SEEK_SET || offset < 0) return AVERROR(EINVAL);
  it.position_ = offset;
  return offset;
}

Result<std::uint64_t> Demuxer::open(const std::string& extension, std::uint64_t size, std::uint64_t max_probe_bytes) {
  constexpr int buffer_bytes = 32 << 10;  // As the ffmpeg program has.
  std::tie(extension_, size_) = std::tie(extension, size);
  io_ = avio_alloc_context(static_cast<unsigned char*>(av_malloc(buffer_bytes)), buffer_bytes, 0, this, read_bytes,
                           nullptr, seek_bytes);
  format_ = avformat_alloc_context();
  format_->pb = io_;
  format_->format_whitelist = av_strdup(demuxers);
  format_->protocol_whitelist = av_strdup("");
  // Jellyfin's are the longest of any player, and what others read lies within them.
  format_->probesize = static_cast<std::int64_t>(max_probe_bytes);
  format_->max_analyze_duration = 200'000'000;

  AVDictionary* options = nullptr;
  av_dict_set(&options, "scan_all_pmts", "1", 0);  // As the ffmpeg program does, which then probes TS to the limit.
  int code = avformat_open_input(&format_, ("file." + extension).c_str(), nullptr, &options);
  av_dict_free(&options);
  if (code >= 0) code = avformat_find_stream_info(format_, nullptr);
  if (code >= 0 && format_->nb_streams == 0) code = AVERROR_INVALIDDATA;
  if (code < 0) return failure(code);
  main_stream_ = av_find_default_stream_index(format_);
  start_us_ = format_->start_time == AV_NOPTS_VALUE ? 0 : format_->start_time;
  duration_ms_ = std::max<std::int64_t>(format_->duration, 0) / 1000;
  return duration_ms_;
}

std::uint64_t Demuxer::ms_of(std::int64_t timestamp) const {
  const std::int64_t us = av_rescale_q(timestamp, format_->streams[main_stream_]->time_base, {1, AV_TIME_BASE});
  return std::max<std::int64_t>(av_sat_sub64(us, start_us_), 0) / 1000;
}

int Demuxer::seek(std::uint64_t ms) {
  // ffmpeg reaches a time in an MP3 by reading up to it, and browsers by a guess. Far in, only they can be served.
  constexpr std::uint64_t max_walked_bytes = 64 << 20;
  if (scaled(ms, size_, duration_ms_) > max_walked_bytes) format_->flags |= AVFMT_FLAG_FAST_SEEK;
  const std::int64_t target = av_sat_add64(start_us_, static_cast<std::int64_t>(ms) * 1000);
  return avformat_seek_file(format_, -1, INT64_MIN, target, target, 0);
}

// Where such a search looks depends on the exact time, and on what has been read before. So each is made afresh, for
// times close enough together that the margins around their reads cover those in between.
void Demuxer::search_around(std::uint64_t ms) const {
  constexpr std::uint64_t reach_ms = 2000, step_ms = 500, short_probe_bytes = 256 << 10;
  const auto has_delay = [](const AVStream* stream) { return stream->codecpar->video_delay > 0; };
  // The ffmpeg program aims this much earlier where frames are reordered.
  const std::uint64_t lead_ms =
      std::ranges::any_of(std::span(format_->streams, format_->nb_streams), has_delay) ? 130 : 0;
  const auto search = [&](std::uint64_t target_ms) {
    Demuxer fresh(read_);
    if (fresh.open(extension_, size_, short_probe_bytes))
      std::ignore = fresh.seek(target_ms - std::min(target_ms, lead_ms));
  };
  if (ms % step_ms != 0) search(ms);
  for (std::uint64_t near = (ms - std::min(ms, reach_ms)) / step_ms * step_ms; near <= ms + reach_ms; near += step_ms)
    search(near);
}

std::optional<std::uint64_t> Demuxer::next_packet() {
  for (av_packet_unref(packet_); av_read_frame(format_, packet_) >= 0; av_packet_unref(packet_)) {
    const std::int64_t timestamp = packet_->dts != AV_NOPTS_VALUE ? packet_->dts : packet_->pts;
    if (packet_->stream_index == main_stream_ && timestamp != AV_NOPTS_VALUE) return ms_of(timestamp);
  }
  return std::nullopt;
}

std::uint64_t Demuxer::time_at(std::uint64_t offset) {
  // These have no index, and a bit rate that may vary widely, but their packets carry times.
  if ((format_->iformat->flags & AVFMT_TS_DISCONT) != 0 &&
      av_seek_frame(format_, -1, static_cast<std::int64_t>(offset), AVSEEK_FLAG_BYTE) >= 0) {
    return next_packet().value_or(duration_ms_);
  }
  std::ignore = seek(0);  // Matroska reads its cues for the first seek.
  AVStream* stream = format_->streams[main_stream_];
  struct Point {
    std::uint64_t offset, ms;
  } before{0, 0}, after{size_, duration_ms_};
  for (int index = 0; index < avformat_index_get_entries_count(stream); ++index) {
    const AVIndexEntry* entry = avformat_index_get_entry(stream, index);
    const Point point{static_cast<std::uint64_t>(entry->pos), ms_of(entry->timestamp)};
    if (point.offset <= offset && point.offset >= before.offset) before = point;
    if (point.offset > offset && point.offset < after.offset) after = point;
  }
  return before.ms +
         scaled(offset - before.offset, after.ms - std::min(after.ms, before.ms), after.offset - before.offset);
}

// Players seek even to start at 0:00. Where they cannot, they read on from the start, which the opening covers.
Result<std::uint64_t> Demuxer::play(std::uint64_t from_ms, std::uint64_t to_ms) {
  const AVInputFormat& kind = *format_->iformat;
  const bool has_no_index = (kind.flags & AVFMT_TS_DISCONT) != 0 || kind.name == std::string_view("flac");
  if (has_no_index && from_ms > 0) search_around(from_ms);
  if (seek(from_ms) < 0 && from_ms > 0) return fail(Fault::broken, "no time in it can be sought");
  std::optional<std::uint64_t> offset;
  for (std::optional<std::uint64_t> ms; (ms = next_packet());) {
    if (!offset && *ms >= from_ms && packet_->pos >= 0) offset = packet_->pos;
    if (*ms >= to_ms) break;
  }
  return offset.value_or(position_);
}

}  // namespace pagewarm::rehearse
