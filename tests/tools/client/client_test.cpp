#include "tools/client/client.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <future>

#include "tests/support/http_client.h"
#include "tests/support/scratch.h"

namespace pagewarm::client {
namespace {

using support::Listener;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// Answers one request, and gives its head.
std::future<std::string> answer(Listener& server, int status, const std::string& body) {
  return std::async(std::launch::async, [&server, status, body] {
    support::Socket socket = server.accept();
    std::string request = socket.receive_through("\r\n\r\n");
    socket.send(fmt::format("HTTP/1.1 {} X\r\nContent-Length: {}\r\n\r\n{}", status, body.size(), body));
    return request;
  });
}

Error error_from(int status, const std::string& body) {
  Listener server;
  auto request = answer(server, status, body);
  Error error = Client::open({.url = server.url()}).value().status().error();
  EXPECT_THAT(request.get(), StartsWith("GET /api/status "));
  return error;
}

TEST(Client, KeepsAPrefixAndSignsInFromAVariable) {
  Listener server;
  setenv("PAGEWARM_TEST_PASSWORD", "a:b c", 1);
  auto request = answer(server, 200, "fine");
  auto daemon =
      Client::open({.url = server.url() + "/comics/", .user = "ana", .password_env = "PAGEWARM_TEST_PASSWORD"});
  EXPECT_EQ(daemon.value().get("/healthz").value(), "fine");
  EXPECT_THAT(request.get(),
              AllOf(StartsWith("GET /comics/healthz "), HasSubstr(support::basic_auth("ana", "a:b c").second)));
}

TEST(Client, IgnoresAProxyInTheEnvironment) {
  Listener server;
  const Listener proxy;
  setenv("http_proxy", proxy.url().c_str(), 1);
  setenv("no_proxy", "", 1);
  setenv("NO_PROXY", "", 1);
  auto request = answer(server, 200, "direct");
  EXPECT_EQ(Client::open({.url = server.url()}).value().get("/").value(), "direct");
  EXPECT_THAT(request.get(), StartsWith("GET / "));
}

TEST(Client, PassesOnTheDaemonsMessageMadeSafeForATerminal) {
  const Error error = error_from(404, R"({"error": "no \u001b[2J here"})");
  EXPECT_EQ(error.fault, Fault::missing);
  EXPECT_THAT(error.message, AllOf(HasSubstr("[2J here"), Not(HasSubstr("\x1b"))));
}

TEST(Client, SaysWhenSignInIsNeededOrTheServerIsSomethingElse) {
  EXPECT_THAT(error_from(401, "{}").message, HasSubstr("--user NAME --password-env"));
  EXPECT_THAT(error_from(404, "<html>").message, HasSubstr("not as pagewarmd does"));
  EXPECT_THAT(error_from(200, "{}").message, HasSubstr("not as pagewarmd does"));
}

TEST(Client, TellsAnAbsentDaemonFromOneThatHangs) {
  const support::Scratch data;
  EXPECT_TRUE(not_running(Client::open({.data = data.path()}).value().get("/").error()));
  const Listener silent;
  const Error error = Client::open({.url = silent.url()}).value().call({.route = "/", .timeout = 20ms}).error();
  EXPECT_EQ(error.fault, Fault::timeout);
  EXPECT_FALSE(not_running(error));
}

TEST(Client, RefusesAWrongTargetWithoutRepeatingAPassword) {
  EXPECT_EQ(Client::open({.url = "ftp://127.0.0.1"}).error().fault, Fault::invalid);
  EXPECT_EQ(Client::open({.url = "127.0.0.1", .user = "ana"}).error().fault, Fault::invalid);
  EXPECT_THAT(Client::open({.url = "http://ana:secret@127.0.0.1"}).error().message, Not(HasSubstr("secret")));
}

}  // namespace
}  // namespace pagewarm::client
