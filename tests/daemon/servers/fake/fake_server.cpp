#include "tests/daemon/servers/fake/fake_server.h"

#include <fmt/core.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <csignal>
#include <ranges>

#include "base/text.h"
#include "tests/support/scratch.h"

namespace pagewarm::servers {
namespace {

bool matches(std::string_view pattern, std::string_view request) {
  const std::vector<std::string_view> words = split(pattern, ' ');
  const std::string route = fmt::format(" {}{}", words[0], words[0].ends_with('?') ? "" : " ");
  const auto is_there = [&](std::string_view word) { return request.find(word) != std::string_view::npos; };
  return pattern.empty() || (is_there(route) && std::ranges::all_of(words, is_there));
}

bool is_whole(const std::string& request) {
  const std::size_t body = request.find("\r\n\r\n"), length = request.find("Content-Length: ");
  if (body == std::string::npos) return false;
  return length > body || request.size() >= body + 4 + std::stoul(request.substr(length + 16));
}

std::shared_ptr<SSL_CTX> self_signed(const std::filesystem::path& file) {
  const std::shared_ptr<EVP_PKEY> key(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const std::shared_ptr<X509> certificate(X509_new(), X509_free);
  X509_NAME* name = X509_get_subject_name(certificate.get());
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, reinterpret_cast<const unsigned char*>("localhost"), -1, -1, 0);
  X509_set_issuer_name(certificate.get(), name);
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 3600);
  X509_set_pubkey(certificate.get(), key.get());
  X509_sign(certificate.get(), key.get(), EVP_sha256());
  PEM_write_bio_X509(std::shared_ptr<BIO>(BIO_new_file(file.c_str(), "w"), BIO_free).get(), certificate.get());

  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX_use_certificate(context.get(), certificate.get());
  SSL_CTX_use_PrivateKey(context.get(), key.get());
  return context;
}

}  // namespace

nlohmann::json recorded(std::string_view name) {
  return nlohmann::json::parse(support::read_file(fmt::format("{}/{}.json", REPLIES, name)));
}

FakeServer::FakeServer(const std::filesystem::path& certificate)
    : tls_(certificate.empty() ? nullptr : self_signed(certificate)) {
  std::signal(SIGPIPE, SIG_IGN);
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        serve(listener_.accept());
      } catch (const std::runtime_error&) {
        continue;  // Nobody has asked for a while.
      }
    }
  });
}

FakeServer::~FakeServer() {
  thread_.request_stop();
  const support::Socket last_caller(port());
}

void FakeServer::serve(const support::Socket& socket) {
  BIO* plain = BIO_new_socket(socket.descriptor(), BIO_NOCLOSE);
  const std::shared_ptr<BIO> stream(tls_ ? BIO_push(BIO_new_ssl(tls_.get(), 0), plain) : plain, BIO_free_all);
  std::string request;
  for (std::array<char, 4096> bytes{}; !is_whole(request);) {
    const int count = BIO_read(stream.get(), bytes.data(), bytes.size());
    if (count <= 0) return;
    request.append(bytes.data(), count);
  }
  const std::string reply = reply_to(request);
  for (std::string_view rest = reply; !rest.empty();) {
    const int count = BIO_write(stream.get(), rest.data(), static_cast<int>(rest.size()));
    if (count <= 0) return;
    rest.remove_prefix(count);
  }
}

std::string FakeServer::reply_to(const std::string& request) {
  const std::lock_guard lock(mutex_);
  requests_.push_back(request);
  for (const auto& [pattern, reply] : replies_ | std::views::reverse) {
    if (matches(pattern, request)) return reply;
  }
  return "HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
}

void FakeServer::replay(std::string_view name) {
  const nlohmann::json replies = recorded(name);
  for (const auto& [pattern, reply] : replies.items()) answer(pattern, reply);
}

void FakeServer::answer(std::string pattern, int status, const std::string& body, const std::string& headers) {
  const std::lock_guard lock(mutex_);
  replies_.emplace_back(std::move(pattern),
                        fmt::format("HTTP/1.1 {} -\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}", status,
                                    body.size(), headers, body));
}

void FakeServer::recover() {
  const std::lock_guard lock(mutex_);
  replies_.pop_back();
}

std::vector<std::string> FakeServer::requests(std::string_view pattern) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> found;
  std::ranges::copy_if(requests_, std::back_inserter(found), [&](const auto& each) { return matches(pattern, each); });
  return found;
}

}  // namespace pagewarm::servers
