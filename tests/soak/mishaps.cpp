#include "tests/soak/mishaps.h"

#include <gtest/gtest.h>

#include <deque>
#include <thread>

#include "daemon/api/data_folder.h"
#include "daemon/api/status.h"
#include "tests/support/archive_maker.h"
#include "tests/support/faults/resources.h"

namespace pagewarm::soak {
namespace {

namespace fs = std::filesystem;
using std::this_thread::sleep_for;
using support::Knobs;

auto nas_with(bool Knobs::* knob) {
  return [knob](Stage& stage, Duration length) {
    Knobs knobs = Stage::healthy;
    knobs.*knob = true;
    stage.nas.set(knobs);
    sleep_for(length);
    stage.nas.set(Stage::healthy);
  };
}

void remount(Stage& stage, Duration length) {
  stage.nas.unmount();
  sleep_for(length);
  stage.nas.mount(Stage::healthy);
}

/// A chapter that only this reads: each change comes while it is being warmed and sent.
void change_files(Stage& stage, Duration length) {
  const fs::path folder = stage.nas.source() / "Changing" / std::to_string(stage.act), draft = folder / ".draft";
  const std::string bytes = support::page_bytes(folder.native(), 3 << 20), zip = support::make_zip({{"1.jpg", bytes}});
  const std::vector<std::function<void(const fs::path&)>> changes{
      [](const fs::path& file) { fs::resize_file(file, 2 << 20); },
      [](const fs::path& file) { fs::remove(file); },
      [&](const fs::path& file) {
        fs::copy_file(file, draft);
        fs::rename(draft, file);
      },
  };
  for (std::size_t turn = 0; turn < 2 * changes.size(); ++turn) {
    const bool is_archive = turn % 2 == 0;
    const fs::path chapter = folder / (std::to_string(turn) + (is_archive ? ".cbz" : "")), page = chapter / "1.jpg";
    support::write_file(is_archive ? chapter : page, is_archive ? zip : bytes);
    stage.daemon.post("/api/ahead", R"({"path":")" + chapter.lexically_relative(stage.nas.source()).string() + "\"}");
    support::HttpClient client(support::Socket(stage.daemon.port(), 64 << 10));
    client.send({.target = "/files/" + page.lexically_relative(stage.nas.source()).string()});
    sleep_for(length / 12);
    changes[turn / 2](is_archive ? chapter : page);
    const support::Reply reply = client.receive();
    // One that was opened only after it was cut is whole, and shorter.
    const bool is_right = reply.body == bytes || (!is_archive && reply.body == bytes.substr(0, 2 << 20));
    EXPECT_TRUE(reply.status != 200 || !reply.complete || is_right) << page << " came whole, and wrong";
  }
  fs::remove_all(folder);
}

auto data_disk_with(void (support::DataDisk::*fault)()) {
  return [fault](Stage& stage, Duration length) {
    (stage.disk.*fault)();
    sleep_for(length);
    stage.disk.mend();
  };
}

void rotate_trace(Stage& stage, Duration length) {
  for (const bool removes : {false, true}) {
    for (const fs::directory_entry& file : fs::directory_iterator(stage.disk.data() / "perf")) {
      std::error_code was_tidied_away;
      if (removes) fs::remove(file, was_tidied_away);
      if (!removes) fs::resize_file(file, 0, was_tidied_away);
    }
    sleep_for(length / 4);
  }
}

void step_clock(Stage& stage, Duration length) {
  for (const std::chrono::hours step : {31h, -7h}) {
    stage.clock.step(step);
    sleep_for(length / 2);
  }
}

/// Clients that each send the same, take no reply, and leave: half of them with a reset.
void crowd(Stage& stage, Duration length, std::size_t size, const std::string& bytes) {
  std::deque<support::Socket> clients;
  while (clients.size() < size) clients.emplace_back(stage.daemon.port(), 4096).send(bytes);
  sleep_for(length);
  for (std::size_t at = 0; at < size; at += 2) clients[at].abort();
}

auto crowd_of(std::size_t size, std::string bytes) {
  return [size, bytes = std::move(bytes)](Stage& stage, Duration length) { crowd(stage, length, size, bytes); };
}

void exhaust_descriptors(Stage& stage, Duration length) {
  const pid_t process = stage.daemon.process().pid();
  const support::LoweredLimit limit(process, RLIMIT_NOFILE, support::footprint_of(process).descriptors);
  crowd(stage, length, 200, "");
}

bool is_well(Stage& stage, std::uint64_t traced_before) {
  support::HttpClient commands{support::Socket(stage.disk.data() / api::socket_name)};
  const Result<api::Status> status = api::parse_status(commands.get("/api/status").body);
  const Chapter& chapter = stage.chapters.front();
  return status && status->ready && status->trace.lines > traced_before &&
         stage.daemon.get("/files/" + chapter.path + "/001.jpg").body == chapter.pages.front().bytes &&
         stage.daemon.put("/api/progress/" + chapter.path, R"({"page":"001.jpg"})").status == 204;
}

}  // namespace

std::vector<Mishap> all_mishaps() {
  using support::DataDisk;
  const std::string head = " HTTP/1.1\r\nHost: localhost\r\n";
  return {
      {"the NAS hangs", nas_with(&Knobs::hang)},
      {"reads fail", nas_with(&Knobs::read_errors)},
      {"handles go stale", nas_with(&Knobs::stale)},
      {"the NAS is mounted again", remount},
      {"files change", change_files},
      {"DATA is full", data_disk_with(&DataDisk::fill)},
      {"DATA is read-only", data_disk_with(&DataDisk::make_read_only)},
      {"DATA hangs", data_disk_with(&DataDisk::hang)},
      {"DATA is deleted", data_disk_with(&DataDisk::delete_data)},
      {"the trace is rotated", rotate_trace},
      {"the clock steps past midnight and back", step_clock},
      {"clients idle", crowd_of(500, "")},
      {"heads stop short", crowd_of(100, "GET /" + head + "Padding: " + std::string(10'000, 'x'))},
      {"bodies stop short", crowd_of(100, "POST /api/ahead" + head + "Content-Length: 99\r\n\r\n{")},
      {"clients never read", crowd_of(80, "GET /files/Folders/1/012.jpg" + head + "\r\n")},
      {"descriptors run out", exhaust_descriptors},
  };
}

bool recovers(Stage& stage) {
  std::optional<std::uint64_t> traced_before;
  return support::eventually([&] {
    try {
      if (!traced_before) traced_before = api::parse_status(stage.daemon.get("/api/status").body).value().trace.lines;
      return is_well(stage, *traced_before);
    } catch (const std::exception&) {
      return false;
    }
  });
}

}  // namespace pagewarm::soak
