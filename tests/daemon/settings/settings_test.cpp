#include "daemon/settings.h"

#include <gmock/gmock.h>

#include <map>

namespace pagewarm::daemon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Variables = std::map<std::string, std::string>;

Result<Settings> settings_from(std::vector<const char*> flags, Variables variables = {}) {
  flags.insert(flags.begin(), "pagewarmd");
  variables.insert({{"LIBRARY", "/a::/b"}, {"DATA", "/data"}});
  const auto read = read_settings(
      flags, [&](const char* name) { return variables.contains(name) ? variables[name].c_str() : nullptr; });
  if (!read) return fail(read.error());
  return std::get<Settings>(*read);
}

TEST(Settings, AFlagBeatsItsVariableEvenAWrongOne) {
  const Result<Settings> settings =
      settings_from({"--library", "/c:d", "--library", "/e", "--no-read-ahead", "--trace", "--trace-days", "3"},
                    {{"READ_AHEAD", "1"}, {"PERF_TRACE", "0"}, {"PERF_TRACE_DAYS", "x"}});
  EXPECT_THAT(settings->library, ElementsAre("/c:d", "/e"));
  EXPECT_FALSE(settings->read_ahead);
  EXPECT_TRUE(settings->trace);
  EXPECT_EQ(settings->trace_days, 3);
}

TEST(Settings, VariablesAreReadAsPeopleWriteThem) {
  const Result<Settings> settings =
      settings_from({}, {{"WATCH", "No"}, {"PERF_TRACE", "ON\r"}, {"READ_AHEAD", ""}, {"READ_AHEAD_MB", " 64 "}});
  EXPECT_THAT(settings->library, ElementsAre("/a", "/b"));
  EXPECT_FALSE(settings->watch);
  EXPECT_TRUE(settings->trace);
  EXPECT_TRUE(settings->read_ahead);
  EXPECT_EQ(settings->ahead_mb, 64);
}

TEST(Settings, AWrongValueIsRefusedByName) {
  const Variables wrong{{"READ_AHEAD", "maybe"},
                        {"PERF_TRACE_DAYS", "-1"},
                        {"SCAN_INTERVAL", "5m"},
                        {"STORAGE_TIMEOUT", "nan"},
                        {"LISTEN", "8484:nas"},
                        {"READ_AHEAD_PARALLEL", "0"},
                        {"LIBRARY", ""},
                        {"UNION_BRANCHES", "/mnt/cache:disk*"},
                        {"UPSTREAM", "http://komga"},
                        {"ARCHIVE_CHARSET", "Japanese"}};
  for (const auto& [name, value] : wrong) {
    const Result<Settings> settings = settings_from({}, {{name, value}});
    ASSERT_FALSE(settings) << name;
    EXPECT_THAT(settings.error().message, HasSubstr(name));
  }
  EXPECT_THAT(settings_from({"--ahead-mb", "lots"}).error().message, HasSubstr("--ahead-mb is \"lots\""));
  EXPECT_THAT(settings_from({"--colour"}).error().message, HasSubstr("--colour"));
}

TEST(Settings, AServersAddressAndKeysAreTakenAsTheyArePasted) {
  const Result<Settings> settings =
      settings_from({"--plex-url", "HTTPS://plex.example:32400/web/index.html?X-Plex-Token=one#!/"},
                    {{"JELLYFIN_URL", "'http://[::1]:8096/media/jellyfin/'"},
                     {"JELLYFIN_KEY", "\"abc\"\r\n"},
                     {"PLEX_KEY", "one, two,one,"},
                     {"PATH_MAP", "/tv=/a/TV, D:\\Films=/b"}});
  ASSERT_EQ(settings->servers.size(), 2);
  EXPECT_EQ(settings->servers[0].url, "http://[::1]:8096/media/jellyfin");
  EXPECT_THAT(settings->servers[0].keys, ElementsAre("abc"));
  EXPECT_EQ(settings->servers[1].url, "https://plex.example:32400");
  EXPECT_THAT(settings->servers[1].keys, ElementsAre("one", "two"));
  EXPECT_EQ(settings->path_rules.at(1).theirs, "D:/Films");
}

TEST(Settings, AServersWrongSettingIsNamedAndNotRepeated) {
  const std::vector<std::pair<std::string, std::string>> wrong{{"EMBY_URL", ""},
                                                               {"EMBY_URL", "emby:8096/secret"},
                                                               {"EMBY_URL", "http://me:secret@emby"},
                                                               {"EMBY_URL", "file:///secret"},
                                                               {"EMBY_KEY", ""},
                                                               {"EMBY_KEY", "secret,other"},
                                                               {"EMBY_KEY", "secret\rX: y"},
                                                               {"EMBY_KEY_FILE", "/no/such"},
                                                               {"PATH_MAP", "/tv"},
                                                               {"PATH_MAP", "/tv=/elsewhere"}};
  for (const auto& [name, value] : wrong) {
    Variables variables{{"EMBY_URL", "http://emby"}, {"EMBY_KEY", "secret"}};
    variables[name] = value;
    const Result<Settings> settings = settings_from({}, variables);
    ASSERT_FALSE(settings) << name << '=' << value;
    EXPECT_THAT(settings.error().message, AllOf(HasSubstr(name), Not(HasSubstr("secret"))));
  }
}

}  // namespace
}  // namespace pagewarm::daemon
