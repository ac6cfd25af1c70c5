#include "tests/support/slownas/disks.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace pagewarm::support {
namespace {

// A killed test with a thread stuck here cannot die, nor close the socket whose end would unmount: so no hang outlasts
// a test's time limit by much.
constexpr Duration longest_hang = 200s;

std::uint32_t fnv1a(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 16777619U;
  return hash;
}

}  // namespace

void Disks::set(const Knobs& knobs) {
  const std::lock_guard lock(mutex_);
  if (knobs.stale && !knobs_.stale) ++generation_;
  knobs_ = knobs;
  changed_.notify_all();
}

Knobs Disks::knobs() const {
  const std::lock_guard lock(mutex_);
  return knobs_;
}

unsigned Disks::generation() const {
  const std::lock_guard lock(mutex_);
  return generation_;
}

void Disks::wait_out_hang(bool reading) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, longest_hang, [&] { return !knobs_.hang && !(reading && knobs_.hang_reads); });
}

bool Disks::wake() {
  std::unique_lock lock(mutex_);
  const TimePoint now = Clock::now();
  const bool were_asleep =
      std::exchange(knobs_.asleep, false) || (knobs_.standby > 0s && now - last_read_ > knobs_.standby);
  if (were_asleep) awake_at_ = now + knobs_.spin_up;
  const TimePoint ready = last_read_ = std::max(now, awake_at_);
  lock.unlock();
  std::this_thread::sleep_until(ready);
  return were_asleep;
}

void Disks::stall(std::string_view path) const {
  const Knobs now = knobs();
  if (now.stall_every > 0 && (fnv1a(path) >> 8) % now.stall_every == 0) std::this_thread::sleep_for(now.stall);
}

void Disks::seek() {
  std::unique_lock lock(mutex_);
  const std::int64_t ticket = seeks_issued_++;
  changed_.wait(lock, [&] { return ticket - seeks_finished_ < knobs_.spindles; });
  const Duration seek = knobs_.seek;
  lock.unlock();
  std::this_thread::sleep_for(seek);
  lock.lock();
  ++seeks_finished_;
  changed_.notify_all();
}

void Disks::transfer(std::size_t bytes) {
  std::unique_lock lock(mutex_);
  if (knobs_.mb_per_second <= 0) return;
  const Duration needed = from_seconds(static_cast<double>(bytes) / (knobs_.mb_per_second * 1e6));
  const TimePoint done = link_free_at_ = std::max(link_free_at_, Clock::now()) + needed;
  lock.unlock();
  std::this_thread::sleep_until(done);
}

}  // namespace pagewarm::support
