#include "tests/daemon/proxy/proxied.h"

namespace pagewarm::proxy {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(Proxied, ARequestArrivesAsSentLessWhatConcernsOneHop) {
  EXPECT_EQ(
      forward({"PROPFIND",
               "/a%2Fb/../c?x=%20",
               {{"Host", "comics:8485"},
                {"Connection", "X-Hop, Host"},
                {"X-Hop", "1"},
                {"Authorization", "Basic abc"},
                {"Cookie", "a=1; pagewarm_session=s; b=2"},
                {"TE", "trailers"},
                {"Upgrade", "h2c"}}}),
      "PROPFIND /a%2Fb/../c?x=%20 HTTP/1.1\r\nHost: comics:8485\r\nAuthorization: Basic abc\r\nCookie: a=1; b=2\r\n"
      "X-Forwarded-For: 127.0.0.1\r\nX-Forwarded-Proto: http\r\nX-Forwarded-Host: comics:8485\r\n\r\n");
}

TEST_F(Proxied, WhatATlsProxyInFrontSaidIsKept) {
  EXPECT_THAT(
      forward(
          {"GET",
           "/",
           {{"X-Forwarded-For", "192.0.2.7"}, {"X-Forwarded-Proto", "https"}, {"X-Forwarded-Host", "example.org"}}}),
      AllOf(HasSubstr("For: 192.0.2.7, 127.0.0.1\r\n"), HasSubstr("Proto: https\r\n"),
            Not(HasSubstr("Proto: http\r\n")), HasSubstr("Forwarded-Host: example.org\r\n")));
}

TEST_F(Proxied, AHostInTheRequestNeverChoosesTheConnection) {
  const support::Listener other;
  EXPECT_THAT(forward({"GET", other.url() + "/x"}), testing::StartsWith("GET /x HTTP/1.1\r\n"));
}

TEST_F(Proxied, AReplyKeepsItsStatusAndEveryCookie) {
  const auto reply =
      answer({}, "HTTP/1.1 103 Early Hints\r\n\r\n" +
                     reply_of("part",
                              "Set-Cookie: a=1\r\nSet-Cookie: b=2\r\nConnection: X-Hop\r\nX-Hop: 1\r\nKeep-Alive: 5\r\n"
                              "Content-Range: bytes 0-3/9\r\nContent-Type: image/png\r\n",
                              206));
  EXPECT_EQ(reply.status, 206);
  EXPECT_EQ(reply.body, "part");
  EXPECT_EQ(reply.headers.count("set-cookie"), 2);
  EXPECT_EQ(reply.header("Content-Range"), "bytes 0-3/9");
  EXPECT_EQ(reply.header("X-Hop") + reply.header("Keep-Alive"), "");
  EXPECT_EQ(server.ended().phases.image, true);
}

TEST_F(Proxied, RepliesOfEveryFramingArriveWhole) {
  EXPECT_EQ(answer({"HEAD"}, "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\n").header("Content-Length"), "7");
  EXPECT_EQ(answer({}, "HTTP/1.1 304 Not Modified\r\nContent-Length: 7\r\n\r\n").status, 304);
  EXPECT_EQ(answer({"DELETE"}, "HTTP/1.1 204 No Content\r\n\r\n").status, 204);
  for (const char* text : {"HTTP/1.0 299 Odd\r\n\r\nabc", "HTTP/1.1 200\nContent-Length: 3\r\n\nabc",
                           "HTTP/1.1 500 X\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n2\r\nbc\r\n0\r\n\r\n"}) {
    const auto reply = answer({}, text);
    EXPECT_EQ(reply.body, "abc") << text;
    EXPECT_TRUE(reply.complete) << text;
  }
}

TEST_F(Proxied, ARedirectToTheServicesOwnAddressStaysWithTheProxy) {
  const auto location = [&](const std::string& to) {
    return answer({}, reply_of("", "Location: " + to + "\r\n", 302)).header("Location");
  };
  EXPECT_EQ(location(service.url() + "/login?a"), "/login?a");
  EXPECT_EQ(location(service.url() + "//example.org"), service.url() + "//example.org");
  EXPECT_EQ(location("https://example.org/"), "https://example.org/");
}

TEST_F(Proxied, OnlyTwoPathsAreItsOwn) {
  EXPECT_THAT(client->get("/_pagewarm/perf.js").header("Content-Type"), HasSubstr("javascript"));
  EXPECT_EQ(client->fetch({"POST", "/_pagewarm/client", {}, "[]"}).body, "events");
  EXPECT_EQ(client->fetch({"POST", "/_pagewarm/client", {{"Origin", "http://example.org"}}}).status, 403);
  for (const char* path : {"/api/status", "/healthz", "/perf.js", "/_pagewarm/other"}) {
    EXPECT_EQ(answer({"GET", path}, reply_of("theirs")).body, "theirs");
  }
}

TEST_F(Proxied, KeysAreMaskedEvenInARefusedRequest) {
  EXPECT_EQ(client->get("/kobo/secret/v1?k=1", {{"Host", "a"}, {"Host", "b"}}).status, 400);
  EXPECT_EQ(server.ended().path, "/kobo/{key}/v1");
}

TEST(UpstreamUrl, IsReadAsPeopleWriteIt) {
  EXPECT_EQ(parse_upstream(" HTTP://komga:25600/")->text(), "komga:25600");
  EXPECT_EQ(parse_upstream("kavita:5000")->text(), "kavita:5000");
  EXPECT_EQ(parse_upstream("http://[::1]")->text(), "[::1]:80");
  EXPECT_THAT(parse_upstream("https://komga").error().message, HasSubstr("not plain HTTP"));
  EXPECT_THAT(parse_upstream("http://komga/books").error().message, HasSubstr("no path"));
  EXPECT_THAT(parse_upstream("http://ana:hunter2@komga").error().message, Not(HasSubstr("hunter2")));
  for (const char* url : {"", "http://", "http://komga:0", "http://komga:x"}) EXPECT_FALSE(parse_upstream(url)) << url;
}

}  // namespace
}  // namespace pagewarm::proxy
