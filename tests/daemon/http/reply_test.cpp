#include <fcntl.h>
#include <gmock/gmock.h>

#include <array>
#include <atomic>

#include "tests/daemon/http/running_server.h"
#include "tests/support/http_client.h"
#include "tests/support/scratch.h"

namespace pagewarm::http {
namespace {

using support::eventually;

/// The test plays the handler, one step at a time.
class Replies : public testing::Test {
 protected:
  Replies() {
    server.add("GET", "/held", [this](const ExchangePtr& exchange) {
      held_ = exchange;
      exchange->on_gone([this] { is_gone = true; });
      has_arrived_ = true;
    });
  }

  void await_request() {
    ASSERT_TRUE(eventually([&] { return has_arrived_.load(); }));
  }
  void ask(const std::string& method = "GET") {
    client.send({method, "/held"});
    await_request();
  }
  void handler(const std::function<void(Exchange&)>& step) {
    server.on_loop([&](auto&) { step(*held_); });
  }
  void write(Chunk chunk) {
    is_taken = false;
    handler([&](Exchange& exchange) { exchange.write(std::move(chunk), [this] { is_taken = true; }); });
    ASSERT_TRUE(eventually([&] { return is_taken.load(); }));
  }

  std::atomic<bool> is_gone = false, is_taken = false;

 private:
  std::atomic<bool> has_arrived_ = false;
  ExchangePtr held_;

 protected:
  RunningServer server;
  support::HttpClient client{server.port()};
};

TEST_F(Replies, AreStreamed) {
  ask();
  handler([](Exchange& exchange) { exchange.begin({}, std::nullopt); });
  write({.bytes = "one"});
  write({});
  write({.bytes = "two"});
  write({.bytes = "three"});
  handler(&Exchange::finish);
  const auto reply = client.receive();
  EXPECT_TRUE(reply.complete);
  EXPECT_EQ(reply.body, "onetwothree");
  EXPECT_EQ(server.ended().bytes, 11);
  EXPECT_FALSE(is_gone);
}

TEST_F(Replies, CanBecomeAnErrorUntilTheirFirstChunk) {
  ask();
  handler([](Exchange& exchange) {
    exchange.begin({}, 10);
    exchange.reply_error({Fault::timeout, "slow"});
    exchange.reply_json("{}");
  });
  EXPECT_EQ(client.receive().status, 504);
}

TEST_F(Replies, ThatFailLaterCannotPassForWhole) {
  ask();
  handler([](Exchange& exchange) { exchange.begin({}, std::nullopt); });
  write({.bytes = "part"});
  handler([](Exchange& exchange) { exchange.reply_error({Fault::system, "lost"}); });
  const auto reply = client.receive();
  EXPECT_EQ(reply.body, "part");
  EXPECT_FALSE(reply.complete);
  EXPECT_TRUE(server.ended().aborted);
}

TEST_F(Replies, ShortOfTheirLengthAreAborted) {
  ask();
  handler([](Exchange& exchange) {
    exchange.begin({}, 5);
    exchange.write({.bytes = "four"}, nullptr);
    exchange.finish();
  });
  EXPECT_FALSE(client.receive().complete);
  EXPECT_TRUE(server.ended().aborted);
}

TEST_F(Replies, NeverExceedTheirLength) {
  ask();
  handler([](Exchange& exchange) {
    exchange.begin({}, 3);
    exchange.write({.bytes = "four"}, nullptr);
  });
  EXPECT_EQ(client.receive().body, "");
  EXPECT_TRUE(server.ended().aborted);
  EXPECT_TRUE(is_gone);
}

TEST_F(Replies, ToHeadEndWithTheirHead) {
  ask("HEAD");
  handler([](Exchange& exchange) { exchange.begin({}, std::nullopt); });
  write({.bytes = "event"});
  EXPECT_EQ(client.receive(true).status, 200);
  EXPECT_EQ(client.get("/next").status, 404);
  EXPECT_TRUE(is_gone);
}

TEST_F(Replies, HaveHeadersThatCannotBeSplit) {
  ask();
  handler([](Exchange& exchange) { exchange.reply({200, {{"Name", "a\r\nSet-Cookie: b"}, {"X\r\nY", "z"}}}); });
  const auto reply = client.receive();
  EXPECT_EQ(reply.header("Name"), "a  Set-Cookie: b");
  EXPECT_EQ(reply.header("Set-Cookie") + reply.header("Y"), "");
}

TEST_F(Replies, AreCalledOffWhenTheClientCloses) {
  {
    support::HttpClient leaver{server.port()};
    leaver.send({"GET", "/held"});
    await_request();
  }
  EXPECT_EQ(server.ended().status, 499);
  EXPECT_TRUE(is_gone);
  handler([](Exchange& exchange) { exchange.reply_json("{}"); });
  EXPECT_EQ(server.counts().requests, 0);
}

TEST_F(Replies, ThatAreQuietStreamsEndWhenTheClientCloses) {
  {
    support::Socket leaver{server.port()};
    leaver.send("GET /held HTTP/1.1\r\nHost: h\r\n\r\n");
    await_request();
    handler([](Exchange& exchange) { exchange.begin({}, std::nullopt); });
    write({});
    leaver.receive_through("\r\n\r\n");
  }
  EXPECT_TRUE(server.ended().aborted);
}

TEST_F(Replies, StillReachAClientThatHasOnlyFinishedSending) {
  ask();
  client.socket().finish_sending();
  const std::string start = client.socket().receive();
  handler([](Exchange& exchange) { exchange.reply({}, "late"); });
  EXPECT_THAT(start + client.socket().receive_all(),
              testing::AllOf(testing::StartsWith("HTTP/1.1 200 OK\r\n"), testing::EndsWith("late")));
}

TEST_F(Replies, ChargeASlowClientsTimeToTheNetwork) {
  const std::string page = support::page_bytes("page", 600 << 10);
  support::HttpClient slow{support::Socket{server.port(), 4096}};
  slow.send({"GET", "/held"});
  await_request();
  handler([&](Exchange& exchange) { exchange.reply({}, page); });
  ASSERT_NE(slow.socket().receive(), "");
  std::ignore = server.counts();  // The socket has been found full by now.
  std::this_thread::sleep_for(100ms);
  slow.socket().finish_sending();
  EXPECT_TRUE(slow.socket().receive_all().ends_with(page.substr(100'000)));
  EXPECT_GE(server.ended().net_wait, 100ms);
}

TEST_F(Replies, ChargeASlowHandlersTimeToNobodyElse) {
  ask();
  handler([](Exchange& exchange) { exchange.begin({}, 2); });
  write({.bytes = "a"});
  std::this_thread::sleep_for(50ms);
  write({.bytes = "b"});
  handler(&Exchange::finish);
  EXPECT_GE(server.ended().total, 50ms);
  EXPECT_EQ(server.ended().net_wait, 0ms);
}

}  // namespace
}  // namespace pagewarm::http
