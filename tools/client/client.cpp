#include "tools/client/client.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "base/escape.h"
#include "base/result.h"
#include "base/text.h"
#include "base/version.h"
#include "daemon/api/data_folder.h"

namespace pagewarm::client {
namespace {

Fault fault_of(long status) {
  switch (status) {
    case 400:
      return Fault::invalid;
    case 401:
    case 403:
      return Fault::forbidden;
    case 404:
      return Fault::missing;
    case 422:
      return Fault::broken;
    case 429:
    case 503:
      return Fault::overloaded;
    case 504:
      return Fault::timeout;
    default:
      return Fault::system;
  }
}

std::string owner_note(const std::string& socket) {
  struct stat status{};
  const bool known =
      stat(socket.c_str(), &status) == 0 || stat(socket.substr(0, socket.rfind('/')).c_str(), &status) == 0;
  return known ? fmt::format("; it belongs to uid {}", status.st_uid) : "";
}

/// The socket, or the folder that holds it, could not be reached. `code` is the errno.
Error socket_error(int code, const std::string& socket) {
  if (code == ENOENT || code == ENOTDIR || code == ECONNREFUSED) {
    return {Fault::system,
            fmt::format("no daemon is running at {}.\nStart pagewarmd, or name its folder with --data or its address "
                        "with --url.",
                        printable(socket)),
            ECONNREFUSED};
  }
  Error error = fail_errno(code, "reach the daemon at " + printable(socket)).value();
  if (code == EACCES) {
    error.message += fmt::format(" (running as uid {}{}).\nRun this as the daemon's user or with sudo, or use --url.",
                                 geteuid(), owner_note(socket));
  }
  return error;
}

/// The server answered with a status other than 2xx. `user` is who the call signed in as, if anyone.
Error reply_error(long status, std::string_view body, std::string_view address, std::string_view user) {
  const Fault fault = fault_of(status);
  if (status == 401) {
    return {fault, user.empty() ? fmt::format("{} needs sign-in: give --user NAME --password-env VARIABLE", address)
                                : fmt::format("{} refused the password of {}", address, printable(user))};
  }
  const auto json = nlohmann::json::parse(body, nullptr, false);
  if (const auto message = json.find("error"); message != json.end() && message->is_string()) {
    return {fault, printable(message->get_ref<const std::string&>())};
  }
  return {Fault::system, fmt::format("{} answered with status {}, and not as pagewarmd does", address, status)};
}

constexpr std::size_t largest_reply = 256 << 20;

struct Transfer {
  CURL* curl;
  const Call& call;
  std::string body;
  bool ended_by_caller = false;
};

long status_of(CURL* curl) {
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t size, void* context) {
  Transfer& transfer = *static_cast<Transfer*>(context);
  if (transfer.call.on_body && status_of(transfer.curl) / 100 == 2) {
    transfer.ended_by_caller = !transfer.call.on_body({bytes, size});
    return transfer.ended_by_caller ? 0 : size;
  }
  return transfer.body.append(bytes, size).size() <= largest_reply ? size : 0;
}

int on_tick(void* context, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  Transfer& transfer = *static_cast<Transfer*>(context);
  transfer.ended_by_caller = transfer.ended_by_caller || (transfer.call.cancelled && transfer.call.cancelled());
  return transfer.ended_by_caller ? 1 : 0;
}

std::shared_ptr<curl_slist> headers_of(const Call& call) {
  curl_slist* list = curl_slist_append(nullptr, "Expect:");
  if (call.method != "GET") list = curl_slist_append(list, "Content-Type: application/json");
  for (const std::string& header : call.headers) list = curl_slist_append(list, header.c_str());
  return {list, curl_slist_free_all};
}

}  // namespace

Client::Client() : curl_(curl_easy_init(), curl_easy_cleanup) {
  CURL* curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);
  curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 256L << 10);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, fmt::format("pagewarm/{}", version()).c_str());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_tick);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

Result<Client> Client::open(const Target& target) {
  Client client;
  const Result<> aimed = target.url.empty() ? client.aim_at_socket(data_folder(target)) : client.aim_at_url(target);
  if (!aimed) return fail(aimed.error());
  return client;
}

Result<> Client::aim_at_socket(const std::string& data) {
  if (data.empty()) return fail(Fault::invalid, "there is no home folder to find the daemon in: give --data or --url");
  local_ = true;
  base_url_ = "http://localhost";
  address_ = fmt::format("{}/{}", data, api::socket_name);
  std::string path = address_;
  // A socket's address holds 107 bytes, so a deep folder is named by a descriptor.
  if (path.size() > 100) {
    data_folder_.reset(::open(data.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!data_folder_) return fail(socket_error(errno, address_));
    path = fmt::format("/proc/self/fd/{}/{}", data_folder_.get(), api::socket_name);
  }
  curl_easy_setopt(curl_.get(), CURLOPT_UNIX_SOCKET_PATH, path.c_str());
  return {};
}

Result<> Client::aim_at_url(const Target& target) {
  // An address copied from the reader ends in the chapter that was open.
  base_url_ = trimmed(std::string_view(target.url).substr(0, target.url.find('#')));
  if (base_url_.find("://") == std::string::npos) base_url_.insert(0, "http://");
  if (base_url_.find('@') < base_url_.find('/', base_url_.find("://") + 3)) {
    return fail(Fault::invalid, "--url holds a user name: give --user NAME --password-env VARIABLE instead");
  }
  base_url_.erase(base_url_.find_last_not_of('/') + 1);
  address_ = printable(base_url_);
  if (const std::string url = lower_ascii(base_url_); !url.starts_with("http://") && !url.starts_with("https://")) {
    return fail(Fault::invalid, fmt::format("--url {} is not an http:// or https:// address", printable(target.url)));
  }
  user_ = target.user;
  if (user_.empty()) return {};
  const char* password = std::getenv(target.password_env.c_str());
  if (password == nullptr) {
    return fail(Fault::invalid, "--user needs --password-env with the name of a set variable that holds the password");
  }
  curl_easy_setopt(curl_.get(), CURLOPT_USERNAME, user_.c_str());
  curl_easy_setopt(curl_.get(), CURLOPT_PASSWORD, password);
  return {};
}

Result<std::string> Client::call(const Call& call) {
  CURL* curl = curl_.get();
  Transfer transfer{curl, call};
  const auto headers = headers_of(call);
  std::array<char, CURL_ERROR_SIZE> detail{};
  curl_easy_setopt(curl, CURLOPT_URL, (base_url_ + call.route).c_str());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call.json.c_str());
  if (call.method == "GET") curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call.method.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(to_ms(call.timeout)));
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());
  const CURLcode code = curl_easy_perform(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));

  if (transfer.ended_by_caller) return std::string();
  if (code != CURLE_OK) return fail(transport_error(code, detail[0] != 0 ? detail.data() : curl_easy_strerror(code)));
  if (status_of(curl) / 100 != 2) return fail(reply_error(status_of(curl), transfer.body, printable(address_), user_));
  return std::move(transfer.body);
}

Error Client::transport_error(int curl_code, std::string_view detail) const {
  const std::string address = printable(address_);
  if (curl_code == CURLE_URL_MALFORMAT) return {Fault::invalid, fmt::format("{} is not an address", address)};
  if (curl_code == CURLE_OPERATION_TIMEDOUT) return {Fault::timeout, fmt::format("{} did not answer in time", address)};
  if (curl_code != CURLE_COULDNT_CONNECT) {
    return {Fault::system, fmt::format("cannot talk to {}: {}", address, printable(detail))};
  }
  if (local_) return socket_error(faccessat(AT_FDCWD, address_.c_str(), W_OK, 0) == 0 ? ECONNREFUSED : errno, address_);
  return {Fault::system, fmt::format("nothing answers at {}. Check the daemon's --listen.", address), ECONNREFUSED};
}

Result<std::string> Client::get(std::string route) { return call({.route = std::move(route)}); }

Result<std::string> Client::post(std::string route, std::string json) {
  return call({.method = "POST", .route = std::move(route), .json = std::move(json)});
}

Result<std::string> Client::put(std::string route, std::string json) {
  return call({.method = "PUT", .route = std::move(route), .json = std::move(json)});
}

Result<api::Status> Client::status(std::string* json) {
  const Result<std::string> reply = get("/api/status");
  if (!reply) return fail(reply.error());
  Result<api::Status> status = api::parse_status(*reply);
  if (!status || status->version.empty()) return fail(reply_error(200, "", printable(address_), user_));
  if (json != nullptr) *json = *reply;
  return status;
}

bool not_running(const Error& error) { return error.code == ECONNREFUSED; }

}  // namespace pagewarm::client
