#include "daemon/http/parser.h"

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <variant>

#include "base/escape.h"
#include "base/text.h"

namespace pagewarm::http {
namespace {

namespace beast = boost::beast;

/// Beast reports through virtual calls. This keeps what they say.
template <bool is_request>
class Collector final : public beast::http::basic_parser<is_request> {
 public:
  Collector() {
    this->header_limit(Parser::max_head_bytes);
    this->body_limit(boost::none);
  }

  MessageHead head;
  std::string_view body;

 private:
  using Text = beast::string_view;
  using Code = beast::error_code;

  void on_request_impl(beast::http::verb, Text method, Text target, int version, Code&) override {
    head.method = method;
    head.target = target;
    start(version);
  }
  void on_response_impl(int status, Text, int version, Code&) override {
    head.status = status;
    start(version);
  }
  void start(int version) {
    head.is_http_1_0 = version == 10;
    head.headers.reserve(12);
  }
  void on_field_impl(beast::http::field, Text name, Text value, Code&) override {
    if (!this->is_header_done()) head.headers.emplace_back(name, value);  // Trailers are dropped.
  }
  std::size_t on_body_impl(Text bytes, Code&) override {
    body = bytes;
    return bytes.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Code& code) override { return on_body_impl(bytes, code); }
  void on_header_impl(Code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}
};

tl::unexpected<Refusal> malformed(const beast::error_code& code) {
  using beast::http::error;
  if (code == error::bad_content_length || code == error::multiple_content_length ||
      code == error::bad_transfer_encoding) {
    return tl::unexpected(Refusal{400, "the body's length is malformed, or given in more than one way"});
  }
  return tl::unexpected(Refusal{400, "this is not well-formed HTTP/1.1: " + code.message()});
}

/// Beast takes a coding that it does not know to mean no body, and "gzip, chunked" to mean chunked.
std::optional<Refusal> check_coding(const MessageHead& head) {
  int codings = 0;
  for (const auto& [name, value] : head.headers) {
    if (!equal_ignoring_case(name, "Transfer-Encoding")) continue;
    if (head.length || head.is_http_1_0 || ++codings > 1) return Refusal{400, "the body's length is ambiguous"};
    if (!equal_ignoring_case(value, "chunked")) return Refusal{501, "the only Transfer-Encoding supported is chunked"};
  }
  return std::nullopt;
}

/// Some servers end lines with a bare LF, or send a status with no space after it. Browsers and nginx take both.
std::string mended_reply(std::string_view head) {
  constexpr std::size_t end_of_status = std::string_view{"HTTP/1.1 200"}.size();
  std::string mended;
  mended.reserve(head.size() + 1);
  for (const char c : head) {
    if (mended.size() == end_of_status && (c == '\r' || c == '\n')) mended += ' ';
    if (c == '\n' && !mended.ends_with('\r')) mended += '\r';
    mended += c;
  }
  return mended;
}

bool is_host(const Headers::value_type& header) { return equal_ignoring_case(header.first, "Host"); }

/// Of "http://host/path", the host only ever becomes the Host header.
void shorten_absolute_target(Request& request) {
  const std::string_view target = request.target;
  const std::string scheme = lower_ascii(target.substr(0, target.find("://")));
  if ((scheme != "http" && scheme != "https") || scheme.size() == target.size()) return;
  const std::string_view rest = target.substr(scheme.size() + 3);
  const std::string_view host = rest.substr(0, rest.find_first_of("/?"));
  std::erase_if(request.headers, is_host);
  request.headers.emplace_back("Host", host);
  std::string path{rest.substr(host.size())};
  request.target = path.starts_with('/') ? path : '/' + path;
}

}  // namespace

struct Parser::State {
  std::variant<Collector<true>, Collector<false>> collector;
};

Parser::Parser() : state_(std::make_unique<State>()) {}

Parser::~Parser() = default;

void Parser::expect(Message message) {
  if (message == Message::request) {
    state_->collector.emplace<Collector<true>>();
  } else {
    state_->collector.emplace<Collector<false>>().skip(message == Message::reply_to_head);
  }
}

Parsed<MessageHead> Parser::parse_head(std::string_view text) {
  std::string mended;
  if (std::holds_alternative<Collector<false>>(state_->collector)) text = mended = mended_reply(text);
  const auto parse = [text](auto& collector) -> Parsed<MessageHead> {
    beast::error_code code;
    collector.put(boost::asio::const_buffer(text.data(), text.size()), code);
    if (code) return malformed(code);
    MessageHead& head = collector.head;
    if (const auto length = collector.content_length()) head.length = *length;
    head.is_chunked = collector.chunked();
    head.keep_alive = collector.keep_alive();
    if (auto refusal = check_coding(head)) return tl::unexpected(std::move(*refusal));
    return std::move(head);
  };
  return std::visit(parse, state_->collector);
}

Parsed<Parser::Step> Parser::parse_body(std::string_view input) {
  const auto parse = [input](auto& collector) -> Parsed<Step> {
    beast::error_code code;
    collector.body = {};
    const std::size_t used = collector.put(boost::asio::const_buffer(input.data(), input.size()), code);
    if (code && code != beast::http::error::need_more) return malformed(code);
    return Step{used, collector.body};
  };
  return std::visit(parse, state_->collector);
}

bool Parser::is_done() const {
  return std::visit([](const auto& collector) { return collector.is_done(); }, state_->collector);
}

bool Parser::ends_with_connection() const {
  return std::visit([](const auto& collector) { return collector.need_eof(); }, state_->collector);
}

std::string_view reason_phrase(int status) {
  const auto known = beast::http::int_to_status(status);
  return known == beast::http::status::unknown ? "" : std::string_view{beast::http::obsolete_reason(known)};
}

std::optional<std::string_view> find_header(const Headers& headers, std::string_view name) {
  for (const auto& [found, value] : headers) {
    if (found.size() == name.size() && equal_ignoring_case(found, name)) return value;
  }
  return std::nullopt;
}

bool lists_token(const Headers& headers, std::string_view name, std::string_view token) {
  const auto is_token = [&](std::string_view item) { return equal_ignoring_case(trimmed(item), token); };
  return std::ranges::any_of(headers, [&](const auto& header) {
    return equal_ignoring_case(header.first, name) && std::ranges::any_of(split(header.second, ','), is_token);
  });
}

std::optional<std::string> form_value(std::string_view form, std::string_view name) {
  for (const std::string_view field : split(form, '&')) {
    if (field.substr(0, field.find('=')) != name) continue;
    std::string value{field.substr(std::min(name.size() + 1, field.size()))};
    std::ranges::replace(value, '+', ' ');
    return url_decoded(value);
  }
  return std::nullopt;
}

std::optional<Refusal> interpret(MessageHead head, Request& request) {
  request.method = std::move(head.method);
  request.target = std::move(head.target);
  request.headers = std::move(head.headers);
  if (!head.is_chunked) request.body_length = head.length.value_or(0);

  const auto hosts = std::ranges::count_if(request.headers, is_host);
  if (!request.target.starts_with('/')) shorten_absolute_target(request);
  if (!request.target.starts_with('/') && !(request.method == "OPTIONS" && request.target == "*")) {
    return Refusal{400, "the request's target must be a path"};
  }
  const std::string_view target = request.target;
  const std::string_view encoded = target.substr(0, target.find('?'));
  auto path = url_decoded(encoded);
  if (!path) return Refusal{400, "the path has a % without two hex digits after it; write a percent sign as %25"};
  request.path = std::move(*path);
  request.query = target.substr(std::min(encoded.size() + 1, target.size()));

  if (request.path.find('\0') != std::string::npos) return Refusal{400, "the path holds a NUL byte"};
  if (hosts > 1 || (hosts == 0 && !head.is_http_1_0)) return Refusal{400, "a request needs exactly one Host header"};
  return std::nullopt;
}

}  // namespace pagewarm::http
