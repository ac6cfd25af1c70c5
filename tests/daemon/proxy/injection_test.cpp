#include "daemon/proxy/injection.h"

#include "tests/daemon/proxy/proxied.h"

namespace pagewarm::proxy {
namespace {

using testing::HasSubstr;

const std::string page = "<!DOCTYPE html><html><head><title>x</title>";
const std::string html = "Content-Type: Text/HTML; charset=utf-8\r\nETag: \"1\"\r\n";
const support::Request navigation{
    "GET", "/", {{"Accept", "text/html"}, {"Accept-Encoding", "gzip"}, {"If-None-Match", "\"1\""}}};

TEST(Placement, IsAtTheStartOfTheHeadHoweverThePageArrives) {
  for (std::string text :
       {"<!doctype html>\n<html lang=en>\n<HEAD>|<base href=/x/>",
        "\xEF\xBB\xBF<!-- <head> --><html a='>'><head b=\"'\">|", "<?xml version='1.0'?><html>|<header>",
        "<!DOCTYPE html>|<script>'<head>'</script>", "<!--a--><html> |text"}) {
    const std::size_t wanted = text.find('|');
    text.erase(wanted, 1);
    EXPECT_EQ(place_script(text).offset, wanted) << text;
    for (std::size_t size = 0; size < text.size(); ++size) {
      const Placement early = place_script(std::string_view{text}.substr(0, size));
      EXPECT_TRUE(early.needs_more || early.offset == wanted) << text << size;
    }
  }
}

TEST(Placement, IsNowhereInWhatIsNotADocument) {
  for (const char* text : {"<div><head>", "{\"a\": \"<head>\"}", "\xFF\xFE<", "<!-- x --><p>"}) {
    EXPECT_THAT(place_script(text), testing::FieldsAre(false, std::nullopt)) << text;
  }
}

TEST_F(Proxied, WhileTracingAPageGetsTheScriptAndIsNotCached) {
  tracer.set_on(true);
  EXPECT_THAT(forward(navigation),
              testing::AllOf(HasSubstr("Accept-Encoding: identity"), testing::Not(HasSubstr("If-None-Match"))));
  const std::string reply =
      reply_of(page, html + "Content-Security-Policy: default-src 'none'; script-src 'self'; connect-src *\r\n");
  for (const char c : reply) {
    link->send({&c, 1});
    std::ignore = server.counts();  // Lets the loop take a turn.
  }
  const auto got = client->receive();
  EXPECT_TRUE(got.complete);
  EXPECT_EQ(got.body, "<!DOCTYPE html><html><head>" + std::string{script_tag} + "<title>x</title>");
  EXPECT_EQ(got.header("ETag"), "");
  EXPECT_EQ(got.header("Cache-Control"), "no-store");
}

TEST_F(Proxied, WithTheTraceOffAPageAndItsRequestAreUntouched) {
  EXPECT_THAT(forward(navigation), testing::AllOf(HasSubstr("gzip"), HasSubstr("If-None-Match")));
  link->send(reply_of(page, html));
  EXPECT_EQ(client->receive().body, page);
}

TEST_F(Proxied, APageThatCannotSafelyBeChangedIsUntouched) {
  tracer.set_on(true);
  for (const std::string header :
       {"Content-Encoding: gzip", "Cache-Control: no-transform", "Content-Disposition: attachment", "Repr-Digest: x",
        "Content-Security-Policy: default-src 'self'; script-src 'nonce-1'", "Content-Security-Policy: sandbox"}) {
    const auto reply = answer(navigation, reply_of(page, html + header + "\r\n"));
    EXPECT_EQ(reply.body, page) << header;
    EXPECT_EQ(reply.header("ETag"), "\"1\"") << header;
  }
  EXPECT_EQ(answer(navigation, reply_of(page, html, 206)).body, page);
  EXPECT_EQ(answer(navigation, reply_of(page, "Content-Type: application/xhtml+xml\r\n")).body, page);
  EXPECT_EQ(answer({"GET", "/", {{"Accept", "*/*"}, {"Referer", "/"}}}, reply_of(page, html)).body, page);
  for (const std::string& body : {std::string{}, std::string{"<p>part"}, "<!--" + std::string(100'000, 'x')}) {
    EXPECT_TRUE(answer(navigation, reply_of(body, html)).body == body);
  }
}

}  // namespace
}  // namespace pagewarm::proxy
