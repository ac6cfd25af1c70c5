#include "daemon/signin/authenticator.h"

#include <gmock/gmock.h>

#include <list>
#include <optional>

#include "base/escape.h"
#include "tests/daemon/http/running_server.h"
#include "tests/support/http_client.h"
#include "tests/support/scratch.h"
#include "tests/support/skip.h"
#include "tests/support/slow_nas.h"

namespace pagewarm::signin {
namespace {

using support::basic_auth;
using support::eventually;
using support::Headers;
using testing::AllOf;
using testing::HasSubstr;

// The passwords are "secret", but for Ben's, "pä:ss wörd+", and Ana's next one, "other".
const std::string ana = "ana:$2y$04$abcdefghijklmnopqrstuu2r9OfJnfCsdneAXAGHnS4UpFFP8WIrW\n";
const std::string ana_later = "ana:$2y$04$abcdefghijklmnopqrstuu0HtfOlPbTiymk5tcV.3TsFPDd3SYZqu\n";
const std::string ben = "ben:$2y$04$abcdefghijklmnopqrstuu8W7UQFOSvsqdEUkTjj6CcvVLzdHtRay\n";
const std::string cy = "cy:$5$pagewarm$D6XXBjohO9it99lyK5Y690Le.RK2hicggJBuEZEcCF3\n";

class SigningIn : public testing::Test {
 protected:
  SigningIn() { support::write_file(users_file, ana + ben + cy); }

  /// Also restarts. Returns the error, if any.
  std::string start(const Authenticator::Options& options) {
    std::string error;
    server.emplace().on_loop([&](auto& parts) {
      const auto folder = std::make_shared<data::Folder>(parts.loop, data.path());
      parts.kept.emplace_back(folder);
      auto authenticator = Authenticator::start(parts.loop, parts.router, *folder, options);
      if (authenticator) parts.kept.emplace_back(std::move(*authenticator));
      error = authenticator ? "" : authenticator.error().message;
    });
    server->add("GET", "/who",
                [](const http::ExchangePtr& exchange) { exchange->reply({}, exchange->request().user); });
    server->add("POST", "/change", http::says(""));
    server->add("GET", "/healthz", http::says(""), http::Access::open);
    return error;
  }
  void start() { ASSERT_EQ(start({users_file}), ""); }

  support::Reply fetch(const support::Request& request) { return support::HttpClient{server->port()}.fetch(request); }
  support::Reply who(Headers headers) { return fetch({"GET", "/who", std::move(headers)}); }
  support::Reply submit(const std::string& user, const std::string& password, Headers headers = {}) {
    return fetch(
        {"POST", "/signin", std::move(headers), "user=" + url_encoded(user) + "&password=" + url_encoded(password)});
  }
  Headers cookie_of(const std::string& user, const std::string& password) {
    const std::string set = submit(user, password).header("Set-Cookie");
    return {{"Cookie", "theme=dark; " + set.substr(0, set.find(';'))}};
  }

  support::Scratch data;
  const std::string users_file = data / "users";
  std::optional<http::RunningServer> server;
};

TEST_F(SigningIn, ByBasicNeedsTheUsersOwnPassword) {
  start();
  EXPECT_EQ(who({basic_auth("ana", "secret")}).body, "ana");
  EXPECT_EQ(who({basic_auth("ben", "pä:ss wörd+")}).body, "ben");
  EXPECT_EQ(who({basic_auth("cy", "secret")}).body, "cy");
  for (const Headers& wrong : std::vector<Headers>{{},
                                                   {basic_auth("ana", "")},
                                                   {basic_auth("ben", "secret")},
                                                   {basic_auth("stranger", "secret")},
                                                   {basic_auth("ana", {"secret\0x", 8})},
                                                   {{"Authorization", "Basic !!"}}}) {
    const auto reply = who(wrong);
    EXPECT_EQ(reply.status, 401);
    EXPECT_THAT(reply.header("WWW-Authenticate"), HasSubstr("Basic"));
  }
  EXPECT_EQ(fetch({"GET", "/healthz"}).status, 200);
}

TEST_F(SigningIn, ByManyRequestsAtOnceIsNotGuessing) {
  start();
  std::list<support::HttpClient> clients;
  while (clients.size() < 80) clients.emplace_back(server->port()).send({"GET", "/who", {basic_auth("cy", "secret")}});
  for (auto& client : clients) EXPECT_EQ(client.receive().body, "cy");
}

TEST_F(SigningIn, LeadsABrowserToTheFormUnderAnyPrefix) {
  start();
  const Headers browser{{"Accept", "text/html,*/*"}, {"Accept-Language", "en"}};
  EXPECT_EQ(fetch({"GET", "/", browser}).header("Location"), "signin");
  EXPECT_EQ(fetch({"GET", "/perf", browser}).header("Location"), "signin?next=perf");
  EXPECT_EQ(fetch({"GET", "/files/a%2Fb/1.jpg?x=/", browser}).header("Location"), "../../signin");
  EXPECT_EQ(who({{"X-Requested-With", "fetch"}}).header("WWW-Authenticate"), "");
}

TEST_F(SigningIn, ByTheFormSetsAGuardedCookie) {
  start();
  EXPECT_THAT(submit("ben ", "pä:ss wörd+").header("Set-Cookie"),
              AllOf(HasSubstr("HttpOnly"), HasSubstr("SameSite=Lax"), testing::Not(HasSubstr("Secure"))));
  EXPECT_THAT(submit("ana", "secret", {{"X-Forwarded-Proto", "https"}}).header("Set-Cookie"), HasSubstr("Secure"));
  EXPECT_EQ(fetch({"GET", "/api/session", cookie_of("ana", "secret")}).body, R"({"user":"ana","signOut":true})");
  const auto wrong = submit("ana", "guess");
  EXPECT_EQ(wrong.status, 401);
  EXPECT_EQ(wrong.header("Set-Cookie") + wrong.header("WWW-Authenticate"), "");
  EXPECT_EQ(who({{"Cookie", "pagewarm_session=made-up"}}).status, 401);
}

TEST_F(SigningIn, OutlastsARestartAndSoDoesSigningOut) {
  start();
  const Headers phone = cookie_of("ana", "secret");
  const Headers laptop = cookie_of("ana", "secret");
  const auto stored = [&] { return std::ranges::count(support::read_file(data / "sessions"), '\n') - 1; };
  ASSERT_TRUE(eventually([&] { return stored() == 2; }));
  EXPECT_THAT(fetch({"POST", "/signout", laptop}).header("Set-Cookie"), HasSubstr("Max-Age=0"));
  EXPECT_EQ(who(laptop).status, 401);
  ASSERT_TRUE(eventually([&] { return stored() == 1; }));
  start();
  EXPECT_EQ(who(phone).body, "ana");
  EXPECT_EQ(who(laptop).status, 401);
}

TEST_F(SigningIn, AsAnotherUserEndsWhatAnOpenPageMayDo) {
  start();
  const std::string anas = fetch({"GET", "/api/session", cookie_of("ana", "secret")}).header("X-Account");
  const auto status_as = [&](Headers headers) {
    headers.emplace("X-Account", anas);
    return fetch({"POST", "/change", std::move(headers)}).status;
  };
  EXPECT_EQ(status_as(cookie_of("ana", "secret")), 200);
  EXPECT_EQ(status_as(cookie_of("cy", "secret")), 409);
  EXPECT_EQ(status_as({basic_auth("cy", "secret")}), 409);
  ASSERT_EQ(start({}), "");
  EXPECT_EQ(status_as({}), 409);
}

TEST_F(SigningIn, IsSavedOnceThatWorksAgain) {
  std::filesystem::create_directory(data / "sessions.new");
  start();
  const Headers phone = cookie_of("ana", "secret");
  EXPECT_FALSE(std::filesystem::exists(data / "sessions"));
  std::filesystem::remove(data / "sessions.new");
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(data / "sessions"); }));
  start();
  EXPECT_EQ(who(phone).body, "ana");
}

TEST_F(SigningIn, StaysEndedThoughItsFileCanBeNeitherReplacedNorOverwritten) {
  start();
  const Headers laptop = cookie_of("ana", "secret");
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(data / "sessions"); }));
  std::filesystem::create_directory(data / "sessions.new");
  std::filesystem::rename(data / "sessions", data / "elsewhere");
  std::filesystem::create_symlink("elsewhere", data / "sessions");  // Read, but never written through.

  ASSERT_EQ(fetch({"POST", "/signout", laptop}).status, 204);
  ASSERT_TRUE(eventually([&] { return !std::filesystem::exists(data / "sessions"); }));
  start();
  EXPECT_EQ(who(laptop).status, 401);
}

TEST_F(SigningIn, LeavesANewerSessionsFileAlone) {
  support::write_file(data / "sessions", "pagewarm sessions 2\n");
  start();
  EXPECT_EQ(who(cookie_of("ana", "secret")).body, "ana");
  EXPECT_EQ(support::read_file(data / "sessions"), "pagewarm sessions 2\n");
}

TEST_F(SigningIn, EndsWhenThePasswordChangesOrTheUserGoes) {
  start();
  const Headers anas = cookie_of("ana", "secret");
  const Headers bens = cookie_of("ben", "pä:ss wörd+");
  const Headers cys = cookie_of("cy", "secret");
  support::write_file(data / "next", ana_later + cy);
  std::filesystem::rename(data / "next", users_file);
  ASSERT_TRUE(eventually([&] { return who(anas).status == 401; }));
  EXPECT_EQ(who({basic_auth("ana", "secret")}).status, 401);
  EXPECT_EQ(who({basic_auth("ana", "other")}).status, 200);
  EXPECT_EQ(who(bens).status, 401);
  EXPECT_EQ(who({basic_auth("ben", "pä:ss wörd+")}).status, 401);
  EXPECT_EQ(who(cys).status, 200);
}

TEST_F(SigningIn, GoesOnWhileTheUsersFileIsMissing) {
  start();
  std::filesystem::remove(users_file);
  EXPECT_EQ(who({basic_auth("ana", "secret")}).status, 200);
  EXPECT_EQ(who({}).status, 401);
}

TEST_F(SigningIn, GoesOnWhileTheUsersFilesDiskHangs) {
  NEEDS_FUSE();
  support::SlowNas nas;
  support::write_file(nas.source() / "users", ana);
  ASSERT_EQ(start({nas.path() / "users"}), "");
  nas.set({.hang = true});
  EXPECT_EQ(who(cookie_of("ana", "secret")).body, "ana");
  nas.set({});
}

TEST_F(SigningIn, SlowsGuessingEvenOfAPasswordThatIsRemembered) {
  start();
  const Headers anas = cookie_of("ana", "secret");
  int guesses = 0;
  const auto guess = [&] { return who({basic_auth("ana", std::to_string(++guesses))}); };
  ASSERT_TRUE(eventually([&] { return guess().status == 429 && who({basic_auth("ana", "secret")}).status == 429; }));
  EXPECT_GT(guesses, 5);
  EXPECT_EQ(who(anas).status, 200);
  EXPECT_EQ(who({basic_auth("cy", "secret")}).status, 200);
  EXPECT_TRUE(eventually([&] { return who({basic_auth("ana", "secret")}).status == 200; }));
}

TEST_F(SigningIn, SlowsTryingOnePasswordOnManyNames) {
  start();
  int names = 0;
  EXPECT_TRUE(eventually([&] { return !submit(std::to_string(++names), "123456").header("Retry-After").empty(); }));
}

TEST_F(SigningIn, IsNotBarredByAnAppWithAnOutdatedPassword) {
  start();
  ASSERT_TRUE(eventually([&] { return who({basic_auth("ana", "outdated")}).status == 429; }));
  EXPECT_EQ(who({basic_auth("ana", "secret")}).status, 200);
}

TEST_F(SigningIn, CannotStartWithoutAUsableUsersFile) {
  EXPECT_THAT(start({data / "absent"}), AllOf(HasSubstr("no such file"), HasSubstr("pagewarm user add")));
  EXPECT_THAT(start({data.path()}), HasSubstr("it is a folder"));
  support::write_file(users_file, "ana:$apr1$salt$hash\n");
  EXPECT_THAT(start({users_file}), HasSubstr("$apr1$"));
}

TEST_F(SigningIn, WhereThereIsNoneKeepsOtherHostNamesOut) {
  ASSERT_EQ(start({}), "");
  for (const char* host : {"localhost", "LocalHost:80", "192.168.1.2:8484", "[::1]", "[::1]:8484"}) {
    EXPECT_EQ(who({{"Host", host}}).status, 200) << host;
  }
  for (const char* host : {"example.org", "localhost.example.org", "127.0.0.1.example.org:80", "[example.org]", ""}) {
    EXPECT_EQ(who({{"Host", host}}).status, 403) << host;
  }
  ASSERT_EQ(start({.no_auth = true}), "");
  EXPECT_EQ(who({{"Host", "example.org"}}).status, 200);
}

TEST_F(SigningIn, OrNotOtherOriginsChangeNothing) {
  ASSERT_EQ(start({.no_auth = true}), "");
  const auto status = [&](Headers headers) {
    headers.emplace("Host", "nas:8484");
    return fetch({"POST", "/change", std::move(headers)}).status;
  };
  EXPECT_EQ(status({}), 200);
  EXPECT_EQ(status({{"Origin", "http://nas:8484"}}), 200);
  EXPECT_EQ(status({{"Origin", "https://example.org"}, {"X-Forwarded-Host", "example.org"}}), 200);
  EXPECT_EQ(status({{"Origin", "https://example.org"}, {"Sec-Fetch-Site", "same-origin"}}), 200);
  EXPECT_EQ(status({{"Origin", "http://nas:9000"}}), 403);
  EXPECT_EQ(status({{"Origin", "null"}}), 403);
  EXPECT_EQ(status({{"Sec-Fetch-Site", "same-site"}}), 403);
  start();
  EXPECT_EQ(submit("ana", "secret", {{"Origin", "http://example.org"}}).status, 403);
}

}  // namespace
}  // namespace pagewarm::signin
