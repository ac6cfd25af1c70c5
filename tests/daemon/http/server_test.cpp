#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/resource.h>

#include <filesystem>

#include "tests/daemon/http/running_server.h"
#include "tests/support/http_client.h"
#include "tests/support/scratch.h"

namespace pagewarm::http {
namespace {

using support::eventually;
using support::HttpClient;
using testing::HasSubstr;

TEST(Server, GivesUpOnAHeadThatTrickles) {
  RunningServer server{{.head = 500ms}};
  std::string reply;
  // A connection that sends nothing in time is closed without a word, as may happen to this one on a busy machine.
  ASSERT_TRUE(eventually([&] {
    support::Socket socket{server.port()};
    socket.send("GET / HTTP/1.1\r\nX: ");
    while (reply.empty() && !socket.closed() && socket.send("x")) reply = socket.receive(20ms);
    return !reply.empty();
  }));
  EXPECT_THAT(reply, HasSubstr("408"));
}

TEST(Server, ClosesIdleConnections) {
  RunningServer server{{.idle = 50ms}};
  HttpClient client{server.port()};
  EXPECT_EQ(client.get("/").status, 404);
  EXPECT_EQ(client.socket().receive_all(), "");
  EXPECT_TRUE(client.socket().closed());
}

TEST(Server, GivesUpOnABodyThatStops) {
  RunningServer server{{.stall = 50ms}};
  server.add("POST", "/", says("never"));
  EXPECT_EQ(HttpClient{server.port()}.fetch({"POST", "/", {{"Content-Length", "9"}}, "part"}).status, 408);
}

TEST(Server, DropsAClientThatNeverReads) {
  RunningServer server{{.stall = 100ms}};
  server.add("GET", "/", says(std::string(8 << 20, 'x')));
  HttpClient client{support::Socket{server.port(), 4096}};
  client.send({});
  const Ended ended = server.ended();
  EXPECT_TRUE(ended.aborted);
  EXPECT_LT(ended.bytes, 1 << 20);
  EXPECT_EQ(server.counts().connections, 0);
}

TEST(Server, RefusesConnectionsPastItsLimitButNotTrustedOnes) {
  RunningServer server{{.connections = 2}};
  const Router bare;
  const auto trusted_port = server.serve({&bare, true});
  std::optional<HttpClient> first{server.port()};
  HttpClient second{server.port()};
  ASSERT_EQ(second.get("/").status, 404);

  const auto refused = HttpClient{server.port()}.get("/");
  EXPECT_EQ(refused.status, 503);
  EXPECT_THAT(refused.body, HasSubstr("limit of 2 connections"));
  EXPECT_EQ(HttpClient{trusted_port}.get("/").status, 404);
  first.reset();
  EXPECT_TRUE(eventually([&] { return HttpClient{server.port()}.get("/").status == 404; }));
}

TEST(Server, AnswersEvenWithNoDescriptorsLeft) {
  RunningServer server;
  ASSERT_EQ(HttpClient{server.port()}.get("/").status, 404);
  ASSERT_TRUE(eventually([&] { return server.counts().connections == 0; }));
  Descriptor unconnected{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  const int lowest_free = Descriptor{::dup(unconnected.get())}.get();
  rlimit usual{};
  ::getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit none_left{static_cast<rlim_t>(lowest_free), usual.rlim_max};
  const Address address = resolve({"127.0.0.1", server.port()})->front();

  ::setrlimit(RLIMIT_NOFILE, &none_left);
  EXPECT_EQ(::connect(unconnected.get(), address.raw(), address.size), 0);
  const std::string reply = support::Socket{std::move(unconnected)}.receive_all();
  ::setrlimit(RLIMIT_NOFILE, &usual);

  EXPECT_THAT(reply, HasSubstr("no file descriptors left"));
  EXPECT_EQ(HttpClient{server.port()}.get("/").status, 404);
}

TEST(Server, FreesItsPortAtShutdownAndEndsEachConnectionAfterAReply) {
  RunningServer server;
  HttpClient client{server.port()};
  EXPECT_EQ(client.get("/").header("Connection"), "");
  server.on_loop([](auto& parts) { parts.server.stop_listening(); });
  EXPECT_EQ(client.get("/").header("Connection"), "close");
  EXPECT_TRUE(listen_on("127.0.0.1:" + std::to_string(server.port())));
}

TEST(Listen, ReadsAddressesAndNames) {
  EXPECT_THAT(*parse_endpoint("[::1]:80"), testing::FieldsAre("::1", 80));
  EXPECT_THAT(*parse_endpoint(" :8484"), testing::FieldsAre("", 8484));
  const auto named = listen_on("localhost:0");
  ASSERT_TRUE(named);
  EXPECT_TRUE(named->is_loopback);
  EXPECT_THAT(named->address, testing::EndsWith(":" + std::to_string(named->port)));
  EXPECT_FALSE(resolve({"0.0.0.0"})->front().is_loopback());
}

TEST(Listen, SaysWhatIsWrong) {
  EXPECT_THAT(listen_on("8484").error().message, HasSubstr("lacks a host or a port"));
  EXPECT_THAT(listen_on("::1:80").error().message, HasSubstr("brackets"));
  EXPECT_THAT(listen_on("localhost:70000").error().message, HasSubstr("0 to 65535"));
  EXPECT_THAT(listen_on("http://localhost:80").error().message, HasSubstr("URL"));
  const auto taken = listen_on("127.0.0.1:0");
  EXPECT_THAT(listen_on(taken->address).error().message, HasSubstr(taken->address + ": address already in use"));
}

TEST(Listen, OnAPathIsPrivateAndReplacesOnlyASocket) {
  namespace fs = std::filesystem;
  const support::Scratch scratch;
  const fs::path folder = scratch / std::string(150, 'd');
  support::write_file(folder / "notes", "kept");
  ASSERT_TRUE(listen_on_path(folder / "socket"));
  ASSERT_TRUE(listen_on_path(folder / "socket"));
  EXPECT_EQ(fs::status(folder / "socket").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_FALSE(listen_on_path(folder / "notes"));
  EXPECT_EQ(support::read_file(folder / "notes"), "kept");
}

}  // namespace
}  // namespace pagewarm::http
