#include "tools/bench/fetcher.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <condition_variable>
#include <limits>
#include <mutex>
#include <span>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include "base/descriptor.h"
#include "base/text.h"
#include "base/version.h"

namespace pagewarm::bench {
namespace {

constexpr storage::Extent whole_file{0, std::numeric_limits<std::int64_t>::max()};

/// Returns the bytes read, and sets `first_byte` if there were any.
Result<std::uint64_t> read_extent(int file, storage::Extent extent, std::span<char> buffer, TimePoint& first_byte) {
  std::uint64_t done = 0;
  while (done < extent.length) {
    const auto wanted = static_cast<std::size_t>(std::min<std::uint64_t>(buffer.size(), extent.length - done));
    const ssize_t got = ::pread(file, buffer.data(), wanted, static_cast<off_t>(extent.offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) return fail_errno(errno, "read the file");
    if (got == 0) break;
    if (done == 0) first_byte = Clock::now();
    done += got;
  }
  return done;
}

Result<> read_page(const Page& page, Fetched& result) {
  const Descriptor file(::open(page.address.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return fail_errno(errno, "open the file");
  std::vector<char> buffer(64 << 10);
  for (const storage::Extent& extent : page.extents.empty() ? std::span(&whole_file, 1) : std::span(page.extents)) {
    const Result<std::uint64_t> bytes = read_extent(file.get(), extent, buffer, result.first_byte);
    if (!bytes) return fail(bytes.error());
    result.bytes = *bytes;  // The last extent is the page.
  }
  if (result.bytes == 0) return fail(Fault::broken, "the file is empty, or ends before the page");
  return {};
}

}  // namespace

struct FileFetcher::Inbox {
  void put(std::uint64_t ticket, Fetched result) {
    result.ended = Clock::now();
    const std::scoped_lock lock(mutex);
    ended.emplace(ticket, std::move(result));
    changed.notify_one();
  }

  std::map<std::uint64_t, Fetched> take(TimePoint until) {
    std::unique_lock lock(mutex);
    changed.wait_until(lock, until, [&] { return !ended.empty(); });
    return std::exchange(ended, {});
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::uint64_t, Fetched> ended;
};

FileFetcher::FileFetcher(Duration timeout) : timeout_(timeout), inbox_(std::make_shared<Inbox>()) {}

void FileFetcher::start(const Fetch& fetch) {
  const std::uint64_t ticket = ++tickets_;
  Fetched result{.fetch = fetch, .started = Clock::now()};
  in_flight_.emplace(ticket, result);
  try {
    std::thread([inbox = inbox_, ticket, result, page = *fetch.page]() mutable {
      if (const Result<> read = read_page(page, result); !read) result.failure = {read.error().message};
      inbox->put(ticket, std::move(result));
    }).detach();
  } catch (const std::system_error&) {
    result.failure = {"no more threads can be started: lower --readers or --ahead"};
    inbox_->put(ticket, std::move(result));
  }
}

std::vector<Fetched> FileFetcher::wait(TimePoint until) {
  std::vector<Fetched> ended;
  for (auto& [ticket, result] : inbox_->take(until)) {
    if (in_flight_.erase(ticket) > 0) ended.push_back(std::move(result));
  }
  while (!in_flight_.empty() && now() - in_flight_.begin()->second.started > timeout_) {
    Fetched& overdue = ended.emplace_back(std::move(in_flight_.extract(in_flight_.begin()).mapped()));
    overdue.ended = now();
    overdue.failure = {"the storage did not answer within --timeout"};
  }
  return ended;
}

/// One GET. It is in the multi handle for as long as it lives.
class HttpFetcher::Transfer {
 public:
  Transfer(CURLM* multi, const Options& options, const Fetch& fetch) : multi_(multi), result_{.fetch = fetch} {
    if (!fetch.read_ahead) headers_ = curl_slist_append(nullptr, "X-Read-Ahead: 0");
    // The daemon tells readers at one address apart by this.
    const std::string agent = fmt::format("perf-bench/{} (reader {})", version(), fetch.reader + 1);
    curl_easy_setopt(easy_, CURLOPT_USERAGENT, agent.c_str());
    curl_easy_setopt(easy_, CURLOPT_URL, fetch.page->address.c_str());
    curl_easy_setopt(easy_, CURLOPT_HTTPHEADER, headers_);
    curl_easy_setopt(easy_, CURLOPT_PROXY, "");
    curl_easy_setopt(easy_, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy_, CURLOPT_BUFFERSIZE, 256L << 10);
    curl_easy_setopt(easy_, CURLOPT_CONNECTTIMEOUT, 10L);
    curl_easy_setopt(easy_, CURLOPT_TIMEOUT_MS, static_cast<long>(to_ms(options.timeout)));
    curl_easy_setopt(easy_, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy_, CURLOPT_WRITEDATA, this);
    if (!options.user.empty()) {
      curl_easy_setopt(easy_, CURLOPT_USERNAME, options.user.c_str());
      curl_easy_setopt(easy_, CURLOPT_PASSWORD, options.password.c_str());
    }
    result_.started = Clock::now();
    curl_multi_add_handle(multi_, easy_);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    curl_multi_remove_handle(multi_, easy_);
    curl_easy_cleanup(easy_);
    curl_slist_free_all(headers_);
  }

  [[nodiscard]] CURL* handle() const { return easy_; }

  [[nodiscard]] Fetched finish(CURLcode code) {
    result_.ended = Clock::now();
    result_.failure = code == CURLE_OK ? reply_failure() : transport_failure(code);
    return result_;
  }

 private:
  static std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t size, void* context) {
    Transfer& transfer = *static_cast<Transfer*>(context);
    if (transfer.result_.bytes == 0) {
      transfer.result_.first_byte = Clock::now();
      transfer.starts_with_tag_ = trimmed({bytes, size}).starts_with('<');
    }
    transfer.result_.bytes += size;
    return size;
  }

  [[nodiscard]] Failure transport_failure(CURLcode code) const {
    curl_off_t sent_after_us = 0;
    curl_easy_getinfo(easy_, CURLINFO_PRETRANSFER_TIME_T, &sent_after_us);
    const bool unreached = code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST ||
                           code == CURLE_SSL_CONNECT_ERROR || code == CURLE_PEER_FAILED_VERIFICATION ||
                           (code == CURLE_OPERATION_TIMEDOUT && sent_after_us == 0);
    return {code == CURLE_PARTIAL_FILE ? "the reply was cut short" : curl_easy_strerror(code), unreached};
  }

  [[nodiscard]] std::optional<Failure> reply_failure() const {
    long status = 0;
    const char* type = nullptr;
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(easy_, CURLINFO_CONTENT_TYPE, &type);
    if (status == 401) return Failure{"status 401: check --user and --password-env", true};
    if (status / 100 == 3) return Failure{fmt::format("status {}: give the address that it redirects to", status)};
    if (status != 200) return Failure{fmt::format("status {}", status)};
    if (result_.bytes == 0) return Failure{"the reply was empty"};
    if (starts_with_tag_ && type != nullptr && lower_ascii(type).starts_with("text/html")) {
      return Failure{"the reply was a web page, such as a sign-in form, and not an image"};
    }
    return std::nullopt;
  }

  CURLM* multi_;
  CURL* easy_ = curl_easy_init();
  curl_slist* headers_ = nullptr;
  Fetched result_;
  bool starts_with_tag_ = false;
};

namespace {

CURLM* new_multi() {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  return curl_multi_init();
}

void free_multi(CURLM* multi) {
  curl_multi_cleanup(multi);
  curl_global_cleanup();
}

}  // namespace

HttpFetcher::HttpFetcher(Options options) : options_(std::move(options)), multi_(new_multi(), free_multi) {
  // By default the pool shrinks with the number of transfers, and would close connections while the readers think.
  curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, static_cast<long>(options_.connections));
}

HttpFetcher::~HttpFetcher() = default;

void HttpFetcher::start(const Fetch& fetch) {
  auto transfer = std::make_unique<Transfer>(multi_.get(), options_, fetch);
  CURL* handle = transfer->handle();
  transfers_.emplace(handle, std::move(transfer));
}

std::vector<Fetched> HttpFetcher::wait(TimePoint until) {
  if (std::vector<Fetched> ended = advance(); !ended.empty()) return ended;
  const double patience_ms = std::max(0.0, std::ceil(to_ms(until - Clock::now())));
  curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(patience_ms), nullptr);
  return advance();
}

std::vector<Fetched> HttpFetcher::advance() {
  int count = 0;
  curl_multi_perform(multi_.get(), &count);
  std::vector<Fetched> ended;
  while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
    const auto transfer = transfers_.extract(message->easy_handle);
    ended.push_back(transfer.mapped()->finish(message->data.result));
  }
  return ended;
}

void HttpFetcher::abandon() { transfers_.clear(); }

}  // namespace pagewarm::bench
