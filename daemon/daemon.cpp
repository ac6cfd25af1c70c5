#include "daemon/daemon.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "base/escape.h"
#include "base/version.h"
#include "daemon/http/address.h"
#include "daemon/serve/app_routes.h"
#include "daemon/serve/deck_routes.h"
#include "daemon/serve/library_routes.h"
#include "daemon/server_places.h"
#include "readahead/storage/memory_room.h"

namespace pagewarm::daemon {
namespace {

/// How long replies under way get to finish, then the trace to reach the disk, and when the process goes regardless.
constexpr Duration drain_limit = 2s, flush_limit = 1s, exit_limit = 4s;

warm::Warmer::Options warmer_options(const Settings& settings) {
  return {
      .on = settings.read_ahead,
      .budget_bytes = settings.ahead_mb ? std::optional(*settings.ahead_mb << 20) : std::nullopt,
      .deck_bytes = settings.deck_mb ? std::optional(*settings.deck_mb << 20) : std::nullopt,
      .fixed_limit = settings.ahead_parallel,
      .bytes_per_second = settings.ahead_mb_per_s ? std::optional(*settings.ahead_mb_per_s * (1 << 20)) : std::nullopt};
}

library::Library::Options library_options(const Settings& settings) {
  library::Library::Options options{.archive_charset = settings.archive_charset};
  options.met_code_page = [](const storage::Path& archive) {
    spdlog::warn(
        "the names in {} are not UTF-8, and are read as CP437. If they look garbled, set --archive-charset "
        "(ARCHIVE_CHARSET) to their code page, such as CP932 for Japanese or GBK for Chinese",
        printable(archive.text()));
  };
  // Past a cgroup's limit the kernel kills, where the daemon would only refuse.
  if (const std::optional<std::uint64_t> limit = storage::read_memory_room().limit_bytes) {
    options.unpacked_bytes = std::min(options.unpacked_bytes, *limit / 3);
  }
  return options;
}

/// The same roots, with their folders on this machine in place of their paths in the library.
std::vector<api::RootStatus> located(std::vector<api::RootStatus> roots, const storage::SystemStorage& storage) {
  for (api::RootStatus& root : roots) {
    root.folder = storage.location_of(storage::Path().child(root.folder)).value_or(root.folder);
  }
  return roots;
}

std::vector<std::string> branches_of(const storage::Mount& mount, const storage::SystemStorage& storage) {
  std::vector<std::string> folders;
  for (const storage::MountPoint& point : storage.mount_points()) {
    for (const storage::Branch& branch : point.branches) {
      if (point.mount == mount && std::ranges::count(folders, branch.folder) == 0) folders.push_back(branch.folder);
    }
  }
  return folders;
}

std::vector<api::MountStatus> mount_statuses(const storage::SystemStorage& storage, const loop::StoragePools& pools) {
  constexpr std::array retention_names{"kept", "while-open", "until-open", "never"};
  std::vector<api::MountStatus> statuses;
  for (const storage::Mount& mount : storage.mounts()) {
    const loop::WorkerPool::Load load = pools.load(mount);
    statuses.push_back({.point = mount.point,
                        .type = mount.type,
                        .branches = branches_of(mount, storage),
                        .retention = retention_names[static_cast<std::size_t>(mount.retention())],
                        .health = load.stuck > 0 && !load.is_moving ? "stuck" : "ok",
                        .running = load.running,
                        .queued = load.queued,
                        .stuck = load.stuck,
                        .refused = load.refused});
  }
  return statuses;
}

}  // namespace

Daemon::Daemon(const Settings& settings)
    : settings_(settings),
      data_(loop_, settings.data),
      storage_({.folders = settings.library,
                .follow_symlinks = settings.follow_symlinks,
                .private_places = settings.private_places(),
                .dispose = std::bind_front(&Daemon::close_elsewhere, this),
                .root_moved = [this] { loop_.mailbox()->post([this] { mount_watch_.root_moved(); }); },
                .branch_missing = std::bind_front(&Daemon::branch_missing, this)}),
      pools_(loop_, storage_),
      library_(storage_, library_options(settings)),
      server_(std::in_place, loop_),
      monitor_(loop_, router_, *server_, data_, storage_, library_, tracer_,
               {.trace_forced = settings.trace,
                .trace_days = static_cast<int>(settings.trace_days),
                .trace_max_bytes = settings.trace_max_mb << 20,
                .probe_interval = from_seconds(settings.probe_seconds),
                .storage_timeout = from_seconds(settings.storage_timeout),
                .status = [this] { return status(); },
                .is_near_a_reader = [this](const storage::Path& path) { return warmer_.is_near_a_reader(path); },
                .note_io = [this](const storage::Path& path) { return warmer_.note_io(path); }}),
      warmer_(loop_, data_, pools_, storage_, library_, tracer_, warmer_options(settings)),
      scanner_(loop_, pools_, storage_, library_, tracer_,
               {.check_interval = from_seconds(settings.scan_interval),
                .series_being_read = [this](Duration window) { return warmer_.series_read_within(window); },
                .location_of = [this](const storage::Path& root) { return storage_.location_of(root); }}),
      watcher_(loop_, pools_, storage_, library_, scanner_, warmer_, {.on = settings.watch}),
      servers_(loop_, library_.index(),
               {.servers = settings.servers,
                .library = settings.library,
                .path_rules = settings.path_rules,
                .wake_disks = settings.wake_disks,
                .is_index_ready = [this] { return scanner_.ready(); }},
               {.titles =
                    [this](std::string_view kind, const std::vector<servers::Title>& titles) {
                      warmer_.engine().deck.places.list(kind, places_of(kind, titles));
                    },
                .wake_disks = [this] { warmer_.wake_disks(); }}),
      progress_(router_, data_, storage_, library_, pools_, warmer_,
                {settings.library, from_seconds(settings.storage_timeout)}),
      services_{pools_, storage_, library_, scanner_, warmer_, progress_, from_seconds(settings.storage_timeout)},
      mount_watch_(loop_, pools_, storage_, {settings.union_branches, std::bind_front(&Daemon::mounts_changed, this)}),
      systemd_(loop_, [this] { return status(); }),
      terminate_(loop_, SIGTERM, [this] { begin_stopping(); }),
      interrupt_(loop_, SIGINT, [this] { begin_stopping(); }) {
  scanner_.after_each_scan([this](const storage::Path& folder, bool changed) {
    if (!changed) return;
    warmer_.engine().deck.changed(folder, true);
    servers_.index_changed();
  });
  for (const api::ServerStatus& server : servers_.status()) warmer_.store().keep_places_of(server.kind);
  serve::add_app_routes(router_);
  serve::add_library_routes(router_, services_);
  serve::add_deck_routes(router_, services_);
}

Result<> Daemon::listen(data::Lock data_lock) {
  const auto set_users = [this](const api::Users& users) {
    progress_.set_users(users);
    warmer_.store().set_users(users);
    monitor_.set_users(users);
  };
  auto authenticator =
      signin::Authenticator::start(loop_, router_, data_, {settings_.users, settings_.no_auth, set_users});
  if (!authenticator) return fail(authenticator.error());
  authenticator_ = std::move(*authenticator);
  if (Result<> proxying = listen_for_the_service(); !proxying) return proxying;
  data_keeper_.emplace(loop_, data_, std::move(data_lock),
                       data::Keeper::Options{from_seconds(settings_.storage_timeout),
                                             std::bind_front(&Daemon::listen_for_commands, this)});
  Result<> listening = listen_for_readers();
  if (!listening) data_keeper_.reset();
  return listening;
}

Result<> Daemon::listen_for_the_service() {
  if (settings_.upstream.empty()) return {};
  const Result<http::Endpoint> upstream = proxy::parse_upstream(settings_.upstream);
  if (!upstream) return fail(Fault::invalid, "--upstream (UPSTREAM): " + upstream.error().message);
  Result<http::Listening> tcp = http::listen_on(settings_.proxy_listen);
  if (!tcp) return fail(tcp.error().fault, "--proxy-listen (PROXY_LISTEN): " + tcp.error().message);
  proxy::Proxy::Options options{*upstream, monitor_.client_events(proxy::mask_keys),
                                from_seconds(settings_.storage_timeout)};
  if (!tcp->is_loopback && !settings_.proxy_expose_loopback) {
    // A name that is not known yet stops no start: every later lookup is held to the same rule.
    options.resolve = proxy::refusing_loopback(http::resolve);
    if (const auto found = options.resolve(*upstream); !found && found.error().code == EPERM) {
      return fail(Fault::invalid, "--upstream (UPSTREAM): " + found.error().message);
    }
  }
  proxy_.emplace(loop_, *server_, tracer_, options);
  for (Descriptor& socket : tcp->sockets) server_->serve(std::move(socket), proxy_->site());
  spdlog::info("proxying on http://{} to {}", tcp->address, printable(upstream->text()));
  return {};
}

Result<> Daemon::listen_for_readers() {
  Result<http::Listening> tcp = http::listen_on(settings_.listen);
  if (!tcp) return fail(tcp.error().fault, "--listen (LISTEN): " + tcp.error().message);
  if (!tcp->is_loopback && settings_.users.empty() && !settings_.no_auth) {
    return fail(Fault::invalid, fmt::format("--listen (LISTEN) is {}, where other machines can read the library.\n"
                                            "Give --users FILE to ask for a password, or --no-auth to let anyone in.",
                                            printable(settings_.listen)));
  }
  for (Descriptor& socket : tcp->sockets) server_->serve(std::move(socket), {.router = &router_});
  spdlog::info("pagewarmd {} is listening on http://{}", version(), tcp->address);
  return {};
}

void Daemon::listen_for_commands(Descriptor socket) {
  server_->serve(std::move(socket), {.router = &router_, .trusted = true});
}

void Daemon::run() {
  systemd_.ready();
  loop_.run();
  // A thread stuck in FUSE outlives the process and keeps its descriptors, so these are closed by hand.
  server_.reset();
  warmer_.stop(flush_limit / 2);
  if (!monitor_.flush(flush_limit)) spdlog::warn("the end of the trace could not be written in time");
  data_keeper_.reset();
}

void Daemon::begin_stopping() {
  if (draining_) return loop_.stop();
  spdlog::info("stopping");
  std::thread([] {
    std::this_thread::sleep_for(exit_limit);
    _exit(0);
  }).detach();
  systemd_.stopping();
  data_keeper_->stop();
  server_->stop_listening();
  monitor_.end_streams();
  draining_.emplace(loop_, [this, deadline = Clock::now() + drain_limit] {
    if (Clock::now() >= deadline - drain_limit / 4) pools_.give_up();
    if (server_->counts().requests == 0 || Clock::now() >= deadline) loop_.stop();
  });
  draining_->every(5ms);
}

// In an outage even `close` can hang.
void Daemon::close_elsewhere(const storage::Mount& mount, Descriptor file) {
  if (loop_.on_its_thread()) pools_.close(mount, std::move(file));
}

void Daemon::mounts_changed(const std::vector<storage::MountChange>& changes) {
  warmer_.mounts_changed();
  for (const storage::MountChange& change : changes) {
    scanner_.mount_changed(change);
    watcher_.mount_changed(change);
  }
}

void Daemon::branch_missing(const storage::Path& folder) {
  loop_.mailbox()->post([this, folder] { mount_watch_.branch_missing(folder); });
}

api::Status Daemon::status() {
  api::Status status{.version = std::string(version()),
                     .uptime_s = to_seconds(Clock::now() - started_),
                     .ready = mount_watch_.ready() && scanner_.ready() && watcher_.ready(),
                     .connections = server_->counts().connections,
                     .read_calls = storage_.read_calls(),
                     .read_bytes = storage_.read_bytes(),
                     .roots = located(scanner_.status(), storage_),
                     .storage = mount_statuses(storage_, pools_),
                     .watch = watcher_.status(),
                     .servers = servers_.status(),
                     .wake_disks = settings_.wake_disks};
  warmer_.describe(status);
  return status;
}

}  // namespace pagewarm::daemon
