#include "daemon/settings.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>

#include "base/escape.h"
#include "base/small_file.h"
#include "base/text.h"
#include "base/version.h"
#include "daemon/api/data_folder.h"
#include "daemon/http/address.h"
#include "readahead/formats/archive.h"
#include "readahead/schedule/read_slots.h"

namespace pagewarm::daemon {
namespace {

constexpr std::string_view help_footer = R"(A flag beats its variable. Switches take 1/0, true/false, yes/no or on/off.

Examples:
  pagewarmd --library /mnt/nas/media
  pagewarmd --library /mnt/nas/comics --listen 0.0.0.0:8484 --users users.htpasswd
  JELLYFIN_KEY=... pagewarmd --library /mnt/nas/media --jellyfin-url http://127.0.0.1:8096
  pagewarmd --library /mnt/nas/comics --upstream http://127.0.0.1:25600 --proxy-listen 127.0.0.1:8485
  LIBRARY=/mnt/manga:/mnt/scans PERF_TRACE=1 pagewarmd)";

/// Stores a setting's text, or says what was expected in its place.
using Parse = std::function<std::optional<std::string>(std::string_view)>;

Parse text_into(std::string& value) {
  return [&value](std::string_view text) {
    value = text;
    return std::nullopt;
  };
}

Parse address_into(std::string& value) {
  return [&value](std::string_view text) -> std::optional<std::string> {
    if (!http::parse_endpoint(text)) return "HOST:PORT, such as 127.0.0.1:8484";
    value = text;
    return std::nullopt;
  };
}

Parse folders_into(std::vector<std::string>& value) {
  return [&value](std::string_view text) -> std::optional<std::string> {
    for (const std::string_view folder : split(text, ':')) {
      if (folder.starts_with('/')) value.emplace_back(folder);
      if (!folder.empty() && !folder.starts_with('/'))
        return "absolute paths with colons between, such as /mnt/cache:/mnt/disk*";
    }
    return std::nullopt;
  };
}

Parse charset_into(std::string& value) {
  return [&value](std::string_view text) -> std::optional<std::string> {
    value = text;
    if (formats::is_known_charset(value)) return std::nullopt;
    return "a code page that `iconv -l` lists, such as CP932, GBK, CP949 or CP866";
  };
}

template <class Value, class Number>
Parse number_into(Value& value, Number min, Number max) {
  return [&value, min, max](std::string_view text) -> std::optional<std::string> {
    const Number number = parse_number<Number>(text).value_or(max + 1);
    if (const bool is_within = number >= min && number <= max; !is_within) {
      return fmt::format("a {}number from {} to {}", std::is_integral_v<Number> ? "whole " : "", min, max);
    }
    value = number;
    return std::nullopt;
  };
}

Parse switch_into(bool& value) {
  return [&value](std::string_view text) -> std::optional<std::string> {
    const std::string word = lower_ascii(text);
    value = word == "1" || word == "true" || word == "yes" || word == "on";
    if (value || word == "0" || word == "false" || word == "no" || word == "off") return std::nullopt;
    return "1/0, true/false, yes/no or on/off";
  };
}

/// Each setting as a flag and a variable. CLI11 only collects the flags' text, so both pass through one parser.
class Table {
 public:
  explicit Table(CLI::App& app) : app_(app) {}

  void add(const std::string& flag, const char* value_name, const std::string& variable, std::string_view help,
           Parse parse) {
    Row& row = rows_.emplace_back(Row{flag, variable, std::move(parse)});
    app_.add_option_function<std::string>(
            flag, [&row](const std::string& text) { row.given = text; }, describe(help, variable))
        ->type_name(value_name)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  }

  /// `flags` is as CLI11 takes it: one marked with "!" turns the switch off.
  void add_switch(const char* flags, const char* variable, const char* help, bool& value) {
    Row& row = rows_.emplace_back(Row{flags, variable, switch_into(value)});
    app_.add_flag_function(
        flags, [&row](std::int64_t count) { row.given = count > 0 ? "on" : "off"; }, describe(help, variable));
  }

  Result<> apply(const Environment& environment) const {
    for (const Row& row : rows_) {
      const char* variable = environment(row.variable.c_str());
      // A line of an environment file may end in a space, or a carriage return.
      const std::string_view text = row.given ? *row.given : trimmed(variable != nullptr ? variable : "");
      if (!row.given && text.empty()) continue;
      if (const std::optional<std::string> expected = row.parse(text)) {
        return fail(Fault::invalid, fmt::format("{} is \"{}\", but must be {}", row.given ? row.flag : row.variable,
                                                printable(text), *expected));
      }
    }
    return {};
  }

 private:
  struct Row {
    std::string flag, variable;
    Parse parse;
    std::optional<std::string> given;
  };

  static std::string describe(std::string_view help, std::string_view variable) {
    return fmt::format("{} [{}]", help, variable);
  }

  CLI::App& app_;
  std::deque<Row> rows_;
};

void declare(Table& table, Settings& s) {
  constexpr double year = 365 * 24 * 3600;
  constexpr std::uint64_t one = 1, million = 1'000'000;
  table.add("--data", "DIR", "DATA", "Where traces and saved pages go (~/.local/state/pagewarm)", text_into(s.data));
  table.add("--listen", "HOST:PORT", "LISTEN", "Beyond loopback, needs --users or --no-auth (127.0.0.1:8484)",
            address_into(s.listen));
  table.add_switch("--trace,!--no-trace", "PERF_TRACE", "Trace from the start, whatever the flag file says", s.trace);
  table.add("--trace-days", "N", "PERF_TRACE_DAYS", "Days to keep trace files (14)",
            number_into(s.trace_days, one, std::uint64_t{36500}));
  table.add("--trace-max-mb", "N", "PERF_TRACE_MAX_MB", "Size limit of a day's trace file (256)",
            number_into(s.trace_max_mb, one, million));
  table.add("--probe-seconds", "N", "PERF_NAS_PROBE_SECONDS", "Between storage probes while tracing; 0 is off (60)",
            number_into(s.probe_seconds, 0.0, year));
  table.add("--scan-interval", "N", "SCAN_INTERVAL", "Seconds between checks of the series being read; 0 is off (300)",
            number_into(s.scan_interval, 0.0, year));
  table.add_switch("--read-ahead,!--no-read-ahead", "READ_AHEAD", "Warm pages ahead of readers (on)", s.read_ahead);
  table.add("--ahead-mb", "N", "READ_AHEAD_MB", "Most to keep warmed and unread (from free memory)",
            number_into(s.ahead_mb, one, million));
  table.add("--ahead-parallel", "N", "READ_AHEAD_PARALLEL", "A fixed number of reads at once (adaptive)",
            number_into(s.ahead_parallel, one, std::uint64_t{engine::ReadSlots::max_in_flight}));
  table.add("--ahead-mb-per-s", "N", "READ_AHEAD_MB_PER_S", "Most to read ahead each second (no limit)",
            number_into(s.ahead_mb_per_s, 0.01, double{million}));
  table.add("--deck-mb", "N", "DECK_MB", "Most to hold for what will be started next; 0 is off (from the memory)",
            number_into(s.deck_mb, std::uint64_t{0}, million));
  table.add_switch("--watch,!--no-watch", "WATCH", "Follow other programs' reads (on)", s.watch);
  table.add("--storage-timeout", "N", "STORAGE_TIMEOUT", "Seconds until a request gets 504 (60)",
            number_into(s.storage_timeout, 0.1, year));
  table.add_switch("--follow-symlinks", "FOLLOW_SYMLINKS", "Allow links that lead out of the library",
                   s.follow_symlinks);
  table.add("--union-branches", "DIRS", "UNION_BRANCHES",
            "The folders that a union joins, with colons between (found, for mergerfs and Unraid)",
            folders_into(s.union_branches));
  table.add("--archive-charset", "NAME", "ARCHIVE_CHARSET",
            "The code page of old archives' names, such as CP932 (CP437)", charset_into(s.archive_charset));
  table.add("--users", "FILE", "USERS_FILE", "Who may sign in, in htpasswd format", text_into(s.users));
  table.add_switch("--no-auth", "NO_AUTH", "Let in anyone who can reach the address", s.no_auth);
  table.add("--upstream", "URL", "UPSTREAM", "The service to proxy, over plain HTTP", text_into(s.upstream));
  table.add("--proxy-listen", "HOST:PORT", "PROXY_LISTEN", "Where to offer that service", address_into(s.proxy_listen));
  table.add_switch("--proxy-expose-loopback", "PROXY_EXPOSE_LOOPBACK", "Offer a service on loopback to other machines",
                   s.proxy_expose_loopback);
  table.add_switch("--wake-disks", "WAKE_DISKS", "Wake the disks when someone opens a server's app", s.wake_disks);
  table.add_switch("--verbose", "VERBOSE", "Log details too", s.verbose);
}

/// The media servers' settings as they were given. They make sense only together, and with the library's.
class ServerSettings {
 public:
  ServerSettings(CLI::App& app, Table& table) {
    for (const servers::Kind* kind : servers::kinds) {
      Given& given = given_[kind];
      table.add(fmt::format("--{}-url", kind->name), "URL", kind->variable("URL"),
                fmt::format("Ask {} what people will start next", kind->product), text_into(given.url));
      table.add(fmt::format("--{}-key-file", kind->name), "FILE", kind->variable("KEY_FILE"),
                fmt::format("{}, in place of {}", kind->has_personal_keys ? "Each person's key on a line" : "Its key",
                            kind->variable("KEY")),
                text_into(given.key_file));
    }
    app.add_option("--path-map", path_map_,
                   "Where a server's folder is here; repeat it [PATH_MAP, with commas between]")
        ->type_name("THEIRS=OURS")
        ->allow_extra_args(false);
  }

  Result<> complete(Settings& settings, const Environment& environment) {
    const auto variable = [&](const std::string& name) {
      const char* value = environment(name.c_str());
      return std::string(trimmed(value != nullptr ? value : ""));
    };
    for (const servers::Kind* kind : servers::kinds) {
      const auto& [url, key_file] = given_[kind];
      const Result<std::string> keys = key_file.empty() ? variable(kind->variable("KEY")) : read_small_file(key_file);
      if (!keys) return fail(Fault::invalid, fmt::format("{}: {}", kind->variable("KEY_FILE"), keys.error().message));
      if (url.empty() && keys->empty()) continue;
      const Result<servers::Server> server = servers::parse_server(*kind, url, *keys);
      if (!server) return fail(server.error());
      settings.servers.emplace_back(*server).ca_file = variable("SSL_CERT_FILE");
      if (!key_file.empty()) settings.key_files.push_back(key_file);
    }
    if (const std::string rules = variable("PATH_MAP"); path_map_.empty()) {
      for (const std::string_view rule : split(rules, ',')) path_map_.emplace_back(trimmed(rule));
    }
    std::erase(path_map_, "");
    for (const std::string& text : path_map_) {
      const std::optional<servers::PathRule> rule = servers::parse_path_rule(text, settings.library);
      if (!rule) {
        return fail(Fault::invalid, fmt::format("--path-map (PATH_MAP) is \"{}\", but must be a server's folder, \"=\" "
                                                "and that folder's full path here, in or above the library",
                                                printable(text)));
      }
      settings.path_rules.push_back(*rule);
    }
    return {};
  }

 private:
  struct Given {
    std::string url, key_file;
  };

  std::map<const servers::Kind*, Given> given_;
  std::vector<std::string> path_map_;
};

std::string without(std::string text, std::string_view part) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos;) text.erase(at, part.size());
  return text;
}

Result<> complete(Settings& settings, const Environment& environment) {
  if (const char* folders = environment("LIBRARY"); folders != nullptr && settings.library.empty()) {
    for (const std::string_view folder : split(trimmed(folders), ':')) settings.library.emplace_back(folder);
  }
  std::erase(settings.library, "");
  if (settings.data.empty()) settings.data = api::default_data_folder();

  if (settings.library.empty()) return fail(Fault::invalid, "there is no library: give --library DIR, or set LIBRARY");
  if (settings.data.empty()) return fail(Fault::invalid, "there is no home folder: give --data DIR, or set DATA");
  if (settings.upstream.empty() != settings.proxy_listen.empty()) {
    return fail(Fault::invalid, "--upstream (UPSTREAM) and --proxy-listen (PROXY_LISTEN) go together: give both");
  }
  if (settings.no_auth && !settings.users.empty()) {
    return fail(Fault::invalid, "--users (USERS_FILE) and --no-auth (NO_AUTH) contradict each other: give one");
  }
  return {};
}

}  // namespace

std::vector<std::string> Settings::private_places() const {
  std::vector<std::string> places{data, data + "/perf", data + "/progress.db", data + "/sessions"};
  if (!users.empty()) places.push_back(users);
  places.insert(places.end(), key_files.begin(), key_files.end());
  return places;
}

Result<std::variant<Settings, Answer>> read_settings(std::span<const char* const> arguments,
                                                     const Environment& environment) {
  Settings settings;
  CLI::App app("Makes video, audiobooks and comics on a NAS start at once while the disks sleep", "pagewarmd");
  app.footer(std::string(help_footer));
  app.set_version_flag("--version", fmt::format("pagewarmd {}", version()), "Print the version and exit");
  app.add_option("--library", settings.library, "The library; repeat it for several [LIBRARY, with colons between]")
      ->type_name("DIR")
      ->allow_extra_args(false);
  Table table(app);
  declare(table, settings);
  ServerSettings servers(app, table);

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::CallForVersion& asked) {
    return Answer{fmt::format("{}\n", asked.what())};
  } catch (const CLI::Success&) {
    return Answer{without(app.help(), "{false}")};  // CLI11's mark on a flag that turns a switch off.
  } catch (const CLI::ParseError& error) {
    return fail(Fault::invalid, printable(error.what()) + "\nSee pagewarmd --help.");
  }
  if (const Result<> applied = table.apply(environment); !applied) return fail(applied.error());
  if (const Result<> completed = complete(settings, environment); !completed) return fail(completed.error());
  if (const Result<> completed = servers.complete(settings, environment); !completed) return fail(completed.error());
  return settings;
}

void erase_keys_from_environment() {
  for (const servers::Kind* kind : servers::kinds) {
    const std::string name = kind->variable("KEY");
    if (char* key = std::getenv(name.c_str())) explicit_bzero(key, std::strlen(key));
    unsetenv(name.c_str());
  }
}

}  // namespace pagewarm::daemon
