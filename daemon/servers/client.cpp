#include "daemon/servers/client.h"

#include <curl/curl.h>
#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/escape.h"
#include "base/version.h"

namespace pagewarm::servers {
namespace {

std::size_t append_to_body(const char* bytes, std::size_t /*one*/, std::size_t size, void* target) {
  std::string& body = *static_cast<std::string*>(target);
  if (body.size() + size > Client::max_reply_bytes) return 0;
  body.append(bytes, size);
  return size;
}

/// libcurl's own sockets would be inherited by helper processes.
curl_socket_t open_socket(void* /*context*/, curlsocktype /*purpose*/, curl_sockaddr* address) {
  return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

}  // namespace

// libcurl verifies certificates and follows no redirect unless told otherwise. With no proxy either, a key reaches only
// the server that it was given for.
Client::Client(const Server& server, std::size_t key_index)
    : server_(server), kind_(*server.kind), key_index_(key_index), curl_(curl_easy_init(), curl_easy_cleanup) {
  CURL* curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(timeout / 1ms));
  curl_easy_setopt(curl, CURLOPT_USERAGENT, fmt::format("pagewarm/{}", version()).c_str());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_to_body);
  curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
  // Komga stores a sign-in for every request that comes without its session's cookie. The jar is only in memory.
  curl_easy_setopt(curl, CURLOPT_COOKIEFILE, "");
  // With a folder of authorities as well as a file, libcurl parses that file again for every connection.
  curl_easy_setopt(curl, CURLOPT_CAPATH, static_cast<char*>(nullptr));
  if (!server.ca_file.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, server.ca_file.c_str());
}

Json Client::request(const std::string& route, const char* json, Tolerated tolerated) {
  if (problem_) return {};
  const std::string key_header = fmt::format(fmt::runtime(kind_.key_header), key());
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, (token_header_.empty() ? key_header : token_header_).c_str()), curl_slist_free_all);
  curl_slist_append(headers.get(), "Accept: application/json");
  if (json != nullptr) curl_slist_append(headers.get(), "Content-Type: application/json");

  CURL* curl = curl_.get();
  std::string body;
  curl_easy_setopt(curl, CURLOPT_URL, (server_.url + route).c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, json);
  if (json == nullptr) curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &body);
  const CURLcode code = curl_easy_perform(curl);
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);

  if (code != CURLE_OK) {
    problem_ = explain_transport(code);
  } else if (status == 200) {
    if (Json reply = Json::parse(body)) {
      last_answer_ = Clock::now();
      return reply;
    }
    problem_ = fmt::format(
        "{} answers with something other than its API's JSON, such as a sign-in page: set {} to the server's own "
        "address, not to a proxy that asks people to sign in",
        kind_.product, kind_.variable("URL"));
  } else if (std::ranges::count(tolerated, status) == 0) {
    problem_ = explain_status(status);
  }
  if (problem_) spdlog::debug("{} failed at {}", kind_.product, printable(route.substr(0, route.find('?'))));
  return {};
}

void Client::expect(bool is_as_expected) {
  if (is_as_expected || problem_) return;
  problem_ = fmt::format(
      "{0} answers in a form that pagewarm does not know: check that {1} leads to {0}, and update "
      "whichever program is older",
      kind_.product, kind_.variable("URL"));
}

std::vector<Json> Client::list(const Json& array) {
  expect(array.is_array());
  return array.items();
}

std::vector<Json> Client::follow(const std::function<Page(std::size_t, std::size_t)>& ask) {
  std::vector<Json> items;
  for (std::size_t pages = 0; items.size() < max_items; ++pages) {
    const Page page = ask(items.size(), pages);
    items.insert(items.end(), page.items.begin(), page.items.end());
    if (page.items.empty() || static_cast<double>(items.size()) >= page.total) break;
  }
  items.resize(std::min(items.size(), max_items));
  return items;
}

std::string Client::key_name() const { return fmt::format("key {}", key_index_ + 1); }

std::string Client::explain_transport(int curl_code) const {
  const std::string_view product = kind_.product;
  const std::string url = kind_.variable("URL");
  switch (curl_code) {
    case CURLE_COULDNT_RESOLVE_HOST:
      return fmt::format("{}'s host name is not known here: check {}. Containers must share a network", product, url);
    case CURLE_COULDNT_CONNECT:
      return fmt::format("{} cannot be reached: start it, or check {}. In a container, localhost is the container",
                         product, url);
    case CURLE_OPERATION_TIMEDOUT:
      return fmt::format("{} does not answer within {} s: check {}, and whether the server is stuck", product,
                         timeout / 1s, url);
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return fmt::format(
          "{}'s certificate cannot be verified, so the key was not sent: use the name on the certificate in {}, or "
          "set SSL_CERT_FILE to a readable file with your own authority's",
          product, url);
    case CURLE_WRITE_ERROR:
      return fmt::format("{} sends a reply of over {} MB: check that {} leads to it", product, max_reply_bytes >> 20,
                         url);
    default:
      return fmt::format("the connection to {} fails ({}): check the port in {}, and whether it speaks http or https",
                         product, curl_easy_strerror(static_cast<CURLcode>(curl_code)), url);
  }
}

std::string Client::explain_status(long status) const {
  const std::string_view product = kind_.product;
  if (status == 401 || status == 403) {
    return fmt::format("{} refuses {} ({}): set {} to {}, and restart pagewarmd", product,
                       server_.keys.size() > 1 ? key_name() : "the key", status, kind_.variable("KEY"),
                       kind_.right_key);
  }
  if (status / 100 == 3) {
    return fmt::format(
        "{} redirects ({}), and a key follows no redirect: set {} to the final address, with its base "
        "path if it has one",
        product, status, kind_.variable("URL"));
  }
  if (status == 404 || status == 405) {
    return fmt::format("{} does not know a route ({}): check the base path in {}, or update the server", product,
                       status, kind_.variable("URL"));
  }
  if (status >= 502 && status <= 504) {
    return fmt::format("{} is starting or down ({}): if that lasts, see its log", product, status);
  }
  return fmt::format("{} answers with status {}: see its log", product, status);
}

}  // namespace pagewarm::servers
