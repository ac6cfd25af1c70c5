#include <sys/socket.h>

#include <atomic>
#include <deque>
#include <thread>

#include "daemon/proxy/upstream.h"
#include "tests/daemon/proxy/proxied.h"
#include "tests/support/scratch.h"

namespace pagewarm::proxy {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

/// How much a socket takes, up to `most`, before it stays full.
std::size_t send_until_full(const support::Socket& socket, std::size_t most) {
  const std::string block(64 << 10, 'x');
  std::size_t sent = 0;
  for (int refusals = 0; refusals < 20 && sent < most;) {
    const ssize_t count = ::send(socket.descriptor(), block.data(), block.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    refusals = count > 0 ? 0 : refusals + 1;
    if (count > 0) sent += count;
    if (count <= 0) std::this_thread::sleep_for(10ms);
  }
  return sent;
}

TEST_F(Proxied, InACrowdRepliesStillPassWholeAndPastTheLimitRequestsAreRefused) {
  constexpr std::size_t limit = 70;
  start(service.port(), 60s, limit);
  std::deque<support::HttpClient> crowd;
  std::deque<support::Socket> links;
  while (crowd.size() < limit) {
    crowd.emplace_back(port).send({.target = "/"});
    links.emplace_back(service.accept()).receive_through("\r\n\r\n");
  }
  const support::Reply refused = client->get("/");
  EXPECT_EQ(refused.status, 503);
  EXPECT_THAT(refused.body, HasSubstr("limit of 70"));

  const std::string body = support::page_bytes("body", 1 << 20),
                    long_header = "X: " + std::string(30'000, 'x') + "\r\n";
  const std::jthread sending([&] { EXPECT_TRUE(links.back().send(reply_of(body, long_header))); });
  EXPECT_TRUE(crowd.back().receive().body == body);
}

TEST_F(Proxied, ALargeBodyPassesBothWaysAtOnce) {
  const std::string body = support::page_bytes("body", 6 << 20);
  const std::string length = "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n";
  support::Socket sender{Descriptor{::dup(client->socket().descriptor())}};
  sender.send("PUT / HTTP/1.1\r\nHost: h\r\n" + length);
  link.emplace(service.accept()).receive_through("\r\n\r\n");
  const std::jthread sending([&] { EXPECT_TRUE(sender.send(body)); });
  const std::jthread echoing([&] {
    link->send("HTTP/1.1 200 OK\r\n" + length);
    for (std::string piece = link->receive(); !piece.empty() && link->send(piece);) {
      piece = link->receive();
    }
  });
  EXPECT_TRUE(client->receive().body == body);
  ::shutdown(link->descriptor(), SHUT_RDWR);
}

TEST_F(Proxied, ASideThatDoesNotReadHoldsTheOtherBack) {
  constexpr std::size_t beyond_any_buffers = 128 << 20;
  forward({"PUT", "/", {{"Content-Length", "5000000000"}}});
  EXPECT_LT(send_until_full(client->socket(), beyond_any_buffers), beyond_any_buffers);
  link->send("HTTP/1.1 200 OK\r\nContent-Length: 5000000000\r\n\r\n");
  EXPECT_LT(send_until_full(*link, beyond_any_buffers), beyond_any_buffers);
}

TEST_F(Proxied, AChunkedUploadIsInvitedAndStreamed) {
  support::Socket& socket = client->socket();
  socket.send("POST / HTTP/1.1\r\nHost: h\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n");
  EXPECT_THAT(link.emplace(service.accept()).receive_through("\r\n\r\n"),
              testing::AllOf(HasSubstr("Transfer-Encoding: chunked"), testing::Not(HasSubstr("Expect"))));
  EXPECT_EQ(socket.receive_through("\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
  socket.send("3;x=y\r\none\r\n");
  EXPECT_EQ(link->receive_through("one\r\n"), "3\r\none\r\n");
  socket.send("0\r\n\r\n");
  EXPECT_EQ(link->receive_through("\r\n\r\n"), "0\r\n\r\n");
  link->send(reply_of("stored", "", 201));
  EXPECT_EQ(client->receive().body, "stored");
}

TEST_F(Proxied, AnUploadThatIsRefusedEarlyGetsTheRefusal) {
  forward({"PUT", "/", {{"Content-Length", "1000000"}}, "start"}, "start");
  link->send(reply_of("too large", "", 413));
  const auto reply = client->receive();
  EXPECT_EQ(reply.status, 413);
  EXPECT_EQ(reply.header("Connection"), "close");
  link->receive_all();
  EXPECT_TRUE(link->closed());
}

TEST_F(Proxied, EventsPassAtOnceAndMayPauseForLong) {
  start(service.port(), 2s);
  forward({});
  link->send("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n");
  EXPECT_THAT(client->socket().receive_through("\r\n\r\n"), StartsWith("HTTP/1.1 200"));
  EXPECT_EQ(client->socket().receive(2200ms), "");
  link->send("data: 1\n\n");
  EXPECT_EQ(client->socket().receive_through("\n\n\r\n"), "9\r\ndata: 1\n\n\r\n");
  client.reset();
  link->receive_all();
  EXPECT_TRUE(link->closed());
}

TEST_F(Proxied, AWebSocketCarriesBytesBothWaysToItsEnd) {
  support::Socket& socket = client->socket();
  socket.send("GET /hub HTTP/1.1\r\nHost: h\r\nConnection: keep-alive, Upgrade\r\nUpgrade: WebSocket\r\n\r\nearly");
  EXPECT_THAT(link.emplace(service.accept()).receive_through("\r\n\r\n"),
              EndsWith("Connection: upgrade\r\nUpgrade: websocket\r\n\r\n"));
  link->send(
      "HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: k\r\n\r\nhello");
  EXPECT_THAT(socket.receive_through("hello"),
              EndsWith("Sec-WebSocket-Accept: k\r\nUpgrade: websocket\r\nConnection: upgrade\r\n\r\nhello"));
  socket.send(" and late");
  EXPECT_EQ(link->receive_through("late"), "early and late");
  link->send("bye");
  link->finish_sending();
  EXPECT_EQ(socket.receive_all(), "bye");
  EXPECT_FALSE(server.ended().aborted);
}

class Pooled : public Proxied {
 protected:
  Pooled() {
    forward({});
    link->send(reply_of("first"));
    client->receive();
  }
};

TEST_F(Pooled, AConnectionThatClosesUnderAGetIsReplacedUnseen) {
  client->send({"GET", "/again"});
  EXPECT_THAT(link->receive_through("\r\n\r\n"), StartsWith("GET /again"));
  link.reset();
  EXPECT_THAT(link.emplace(service.accept()).receive_through("\r\n\r\n"), StartsWith("GET /again"));
  link->send(reply_of("second"));
  EXPECT_EQ(client->receive().body, "second");
}

TEST_F(Pooled, APostIsNeverSentTwice) {
  const support::Socket pooled = std::move(*link);
  forward({"POST", "/pay", {}, "once"}, "once");
  link.reset();
  EXPECT_EQ(client->receive().status, 502);
}

TEST_F(Pooled, BytesThatNobodyAskedForAreNeverTheNextReply) {
  link->send(reply_of("stray"));
  link->receive_all();
  EXPECT_EQ(answer({}, reply_of("mine")).body, "mine");
}

TEST_F(Proxied, FailuresNameTheirCause) {
  const auto error = [&](const std::string& text) {
    const auto reply = answer({}, text);
    return reply.status == 502 ? reply.body : "";
  };
  EXPECT_THAT(error(""), HasSubstr("connection was closed"));
  EXPECT_THAT(error("SSH-2.0\r\n\r\n"), HasSubstr("not well-formed"));
  EXPECT_THAT(error(reply_of("", "Transfer-Encoding: chunked\r\n")), HasSubstr("length"));
  EXPECT_THAT(error("HTTP/1.1 101 X\r\n\r\n"), HasSubstr("101"));
  EXPECT_THAT(error("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n"), HasSubstr("middle of the body"));
  EXPECT_FALSE(answer({}, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n").complete);

  start(service.port(), 50ms);
  const auto late = client->get("/");
  EXPECT_EQ(late.status, 504);
  EXPECT_THAT(late.body, HasSubstr("did not answer for 0.05 s"));
}

TEST_F(Proxied, OnlyWaitsForTheServiceAreChargedToIt) {
  forward({"POST", "/", {{"Content-Length", "2"}}, "<"}, "<");
  std::this_thread::sleep_for(100ms);
  client->socket().send(">");
  link->receive_through(">");
  std::ignore = server.counts();  // The turn that sent it is over.
  std::this_thread::sleep_for(50ms);
  link->send(reply_of(""));
  const http::Ended ended = server.ended();
  EXPECT_GE(ended.phases.upstream, 50ms);
  EXPECT_LE(ended.phases.upstream, ended.total - 90ms);
}

/// A port that is this test's, and on which nothing listens.
struct DeadPort {
  DeadPort() {
    EXPECT_EQ(::bind(socket.get(), address.raw(), address.size), 0);
    ::getsockname(socket.get(), address.raw(), &address.size);
  }
  Descriptor socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  http::Address address = http::resolve({"127.0.0.1"})->front();
};

TEST_F(Proxied, AServiceThatIsDownIsNamed) {
  const DeadPort dead;
  start(dead.address.port());
  const auto reply = client->get("/");
  EXPECT_EQ(reply.status, 502);
  EXPECT_THAT(reply.body, HasSubstr(std::to_string(dead.address.port()) + ": connection refused"));
}

TEST_F(Proxied, AProxyPointedAtItselfSaysSo) {
  http::Listening own = http::listen_on("127.0.0.1:0").value();
  const http::Site site = start(own.port);
  server.on_loop([&](auto& parts) { parts.server.serve(std::move(own.sockets.front()), site); });
  EXPECT_THAT(client->get("/").body, HasSubstr("leads back to this proxy"));
}

TEST_F(Proxied, AServiceThatMovedIsFoundAtOnce) {
  const DeadPort dead;
  const http::Address live = http::resolve({"127.0.0.1", service.port()})->front();
  std::atomic<bool> has_moved = false;
  std::shared_ptr<Dialer> dialer;
  const auto connects = [&] {
    std::atomic<int> outcome = -1;
    server.on_loop([&](auto&) { dialer->dial([&](const Result<LinkPtr>& got) { outcome = got ? 1 : 0; }); });
    return support::eventually([&] { return outcome >= 0; }) && outcome == 1;
  };
  server.on_loop([&](auto& parts) {
    const auto resolve = [&](const auto&) {
      return has_moved ? std::vector{dead.address, live} : std::vector{dead.address};
    };
    dialer = std::make_shared<Dialer>(parts.loop, parts.server.sockets(), http::Endpoint{"komga", 25600}, resolve);
    parts.kept.push_back(dialer);
  });
  EXPECT_FALSE(connects());
  has_moved = true;
  EXPECT_TRUE(connects());
}

TEST(RefusingLoopback, KnowsEveryWayToWriteIt) {
  const Resolve resolve = refusing_loopback(http::resolve);
  for (const char* host :
       {"localhost", "LOCALHOST", "127.0.0.1", "127.8.9.10", "127.1", "2130706433", "0x7f.1", "::1", "0:0:0:0:0:0:0:1",
        "::ffff:127.0.0.1", "::ffff:7f00:2", "0.0.0.0", "0", "::", "::ffff:0:0"}) {
    const auto found = resolve({host, 80});
    ASSERT_FALSE(found) << host;
    EXPECT_THAT(found.error().message, HasSubstr("--proxy-expose-loopback"));
  }
  for (const char* host : {"192.0.2.127", "2001:db8::1", "::ffff:192.0.2.1"}) EXPECT_TRUE(resolve({host, 80})) << host;
}

TEST_F(Proxied, ANameThatComesToLeadToLoopbackIsNotConnectedTo) {
  std::atomic<bool> is_known = false;
  const auto resolve = [&](const auto&) -> Result<std::vector<http::Address>> {
    if (!is_known) return fail(Fault::system, "no such name");
    return http::resolve({"127.0.0.1", service.port()});
  };
  start({.upstream = {"komga", 25600}, .resolve = refusing_loopback(resolve)});
  EXPECT_THAT(client->get("/").body, HasSubstr("no such name"));
  is_known = true;
  const support::Reply reply = client->get("/");
  EXPECT_EQ(reply.status, 502);
  EXPECT_THAT(reply.body, HasSubstr("komga:25600 is on loopback"));
}

}  // namespace
}  // namespace pagewarm::proxy
