#include <gmock/gmock.h>

#include <random>

#include "tests/daemon/http/running_server.h"
#include "tests/support/http_client.h"
#include "tests/support/scratch.h"

namespace pagewarm::http {
namespace {

using support::HttpClient;
using testing::HasSubstr;
using testing::StartsWith;

class Requests : public testing::Test {
 protected:
  Requests() {
    server.add("GET", "/a", says("A"));
    server.add("POST", "/echo", [](const ExchangePtr& exchange) { exchange->reply({}, exchange->request().body); });
  }

  /// Everything that comes back, up to the server's closing.
  std::string raw(std::string_view bytes) {
    support::Socket socket{server.port()};
    socket.send(bytes);
    std::string reply = socket.receive_all();
    EXPECT_TRUE(socket.closed());
    return reply;
  }

  RunningServer server;
  HttpClient client{server.port()};
};

TEST_F(Requests, FindTheMostExactRoute) {
  server.on_loop([](auto& parts) {
    parts.router.add_prefix("GET", "/", says("root"));
    parts.router.add_prefix("GET", "/a/b/", says("deep"));
    parts.router.add_prefix("GET", "/a/", says("shallow"));
  });
  EXPECT_EQ(client.get("/a?x=1").body, "A");
  EXPECT_EQ(client.get("/%61/b/c").body, "deep");
  EXPECT_EQ(client.get("/a/c").body, "shallow");
  EXPECT_EQ(client.get("/b").body, "root");
  EXPECT_EQ(client.get("http://example.org/a?x").body, "A");
}

TEST_F(Requests, WithNoRouteGetAnErrorAndKeepTheirConnection) {
  const auto missing = client.fetch({"POST", "/no%22pe%FF", {}, "unwanted"});
  EXPECT_EQ(missing.status, 404);
  EXPECT_EQ(missing.body, "{\"error\":\"there is nothing at /no\\\"pe\uFFFD\"}\n");
  HttpClient other{server.port()};
  const auto wrong = other.fetch({"DELETE", "/a"});
  EXPECT_EQ(wrong.status, 405);
  EXPECT_EQ(wrong.header("Allow"), "GET, HEAD");
  EXPECT_EQ(other.get("/a").body, "A");
}

TEST_F(Requests, ThatArePipelinedAreAnsweredInOrder) {
  client.socket().send(
      "POST /echo HTTP/1.1\r\nHost: h\r\nContent-Length: 3\r\n\r\none\r\n"
      "HEAD /a HTTP/1.1\r\nHost: h\r\n\r\n"
      "POST /a HTTP/1.1\r\nHost: h\r\nContent-Length: 3\r\n\r\nGET"
      "GET /a HTTP/1.1\r\nHost: h\r\n\r\n");
  client.socket().finish_sending();
  EXPECT_EQ(client.receive().body, "one");
  EXPECT_EQ(client.receive(true).header("Content-Length"), "1");
  EXPECT_EQ(client.receive().status, 405);
  EXPECT_EQ(client.receive().body, "A");
  EXPECT_EQ(server.ended(3).conn, 4);
}

TEST_F(Requests, MayArriveInPiecesOfAnySize) {
  const std::string request =
      "POST /echo HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: Chunked\r\n\r\n"
      "3;note=1\r\none\r\nA\r\n0123456789\r\n1\r\n\n\r\n0\r\nChecksum: 1\r\n\r\n";
  std::mt19937 random{2};
  for (int round = 0; round < 40; ++round) {
    for (std::string_view rest = request; !rest.empty();) {
      const std::string_view piece = rest.substr(0, 1 + random() % (1 + round));
      client.socket().send(piece);
      rest.remove_prefix(piece.size());
      std::ignore = server.counts();  // Lets the loop take a turn.
    }
    ASSERT_EQ(client.receive().body, "one0123456789\n") << round;
  }
}

TEST_F(Requests, OfHttp10CloseUnlessTheyAskOtherwise) {
  EXPECT_THAT(raw("GET /a HTTP/1.0\r\n\r\n"), HasSubstr("Connection: close"));
  EXPECT_THAT(raw("GET /a HTTP/1.0\r\nConnection: keep-alive\r\n\r\nGET /b HTTP/1.0\r\n\r\n"),
              testing::AllOf(HasSubstr("Connection: keep-alive"), HasSubstr("404")));
}

TEST_F(Requests, ThatExpectItAreInvitedToSendTheirBody) {
  support::Socket socket{server.port()};
  socket.send("POST /echo HTTP/1.1\r\nHost: h\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
  EXPECT_EQ(socket.receive_through("\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
  socket.send("hi");
  EXPECT_THAT(socket.receive_through("\r\n\r\nhi"), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(raw("POST /echo HTTP/1.1\r\nHost: h\r\nExpect: 100-continue\r\nContent-Length: 999999\r\n\r\n"),
              StartsWith("HTTP/1.1 413"));
}

TEST_F(Requests, HaveALimitOnTheirBody) {
  const std::string most = support::page_bytes("body", Router::max_body_bytes);
  EXPECT_TRUE(client.fetch({"POST", "/echo", {}, most}).body == most);
  EXPECT_THAT(client.fetch({"POST", "/echo", {}, most + "x"}).body, HasSubstr("256 KiB"));
  EXPECT_THAT(raw("POST /echo HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n50000\r\n" + most + "x"),
              StartsWith("HTTP/1.1 413"));
}

TEST_F(Requests, HaveALimitOnTheirHead) {
  const std::string start = "GET /a HTTP/1.1\r\nHost: h\r\nConnection: close\r\nX: ";
  const std::string padding((32 << 10) - start.size() - 4, 'x');
  EXPECT_THAT(raw(start + padding + "\r\n\r\n"), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(raw(start + padding + "x\r\n\r\n"), testing::AllOf(StartsWith("HTTP/1.1 431"), HasSubstr("32 KiB")));
  EXPECT_THAT(raw("GET /" + std::string(1 << 20, 'x')), StartsWith("HTTP/1.1 431"));
}

TEST_F(Requests, OfAmbiguousLengthAreRefusedWithAllThatFollows) {
  for (const std::string headers :
       {"Content-Length: 5\r\nTransfer-Encoding: chunked", "Transfer-Encoding: chunked\r\nContent-Length: 5",
        "Transfer-Encoding: x\r\nContent-Length: 5", "Content-Length: 5\r\nContent-Length: 6", "Content-Length: +5",
        "Content-Length : 5", "Content-Length: 99999999999999999999999", "Transfer-Encoding: gzip, chunked",
        "Transfer-Encoding: xchunked", "Transfer-Encoding: x\r\nTransfer-Encoding: chunked",
        "X: y\nContent-Length: 5"}) {
    const std::string reply =
        raw("POST /echo HTTP/1.1\r\nHost: h\r\n" + headers + "\r\n\r\n0\r\n\r\nGET /a HTTP/1.1\r\nHost: h\r\n\r\n");
    EXPECT_THAT(reply, testing::AnyOf(StartsWith("HTTP/1.1 400"), StartsWith("HTTP/1.1 501"))) << headers;
    EXPECT_THAT(reply, testing::Not(HasSubstr("200 OK"))) << headers;
  }
}

TEST_F(Requests, ThatAreMalformedAreToldWhy) {
  const std::string chunked = "POST /echo HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"GET /100% HTTP/1.1\r\nHost: h\r\n\r\n", "%25"},
      {"GET /a%00 HTTP/1.1\r\nHost: h\r\n\r\n", "NUL"},
      {"GET /a HTTP/1.1\r\n\r\n", "one Host"},
      {"GET /a HTTP/1.1\r\nHost: a\r\nHost: b\r\n\r\n", "one Host"},
      {"CONNECT h:1 HTTP/1.1\r\nHost: h\r\n\r\n", "must be a path"},
      {"GET /a HTTP/1.1\nHost: h\n\n", "well-formed"},
      {"\x16\x03\x01", "not HTTPS"},
      {chunked + "zz\r\n", "well-formed"},
      {chunked + "1;" + std::string(40'000, 'x'), "32 KiB"},
  };
  for (const auto& [request, why] : cases) {
    EXPECT_THAT(raw(request), testing::AllOf(StartsWith("HTTP/1.1 400"), HasSubstr(why)));
  }
}

TEST_F(Requests, PassTheGateUnlessTheirSocketIsTrusted) {
  server.add("GET", "/open", says("open"), Access::open);
  const support::Scratch folder;
  const auto file = folder / "socket";
  server.on_loop([&](auto& parts) {
    parts.server.serve(listen_on_path(file).value(), {&parts.router, true});
    parts.router.set_gate([](const ExchangePtr& exchange, Access access, const Handler& admit) {
      if (access == Access::open) return admit(exchange);
      exchange->reply_error(401, exchange->request().address);
    });
  });
  EXPECT_THAT(client.get("/a").body, HasSubstr("127.0.0.1"));
  EXPECT_EQ(client.get("/missing").status, 401);
  EXPECT_EQ(client.get("/open").body, "open");
  EXPECT_EQ(HttpClient{support::Socket{file}}.get("/a").body, "A");
}

TEST(Form, ValuesAreDecoded) {
  EXPECT_EQ(form_value("username=x&user=a+b%2B%26&on", "user"), "a b+&");
  EXPECT_EQ(form_value("a=1&on", "on"), "");
  EXPECT_EQ(form_value("a=1", "b"), std::nullopt);
}

}  // namespace
}  // namespace pagewarm::http
