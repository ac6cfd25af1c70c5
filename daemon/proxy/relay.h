#pragma once

#include <memory>
#include <optional>
#include <string>

#include "daemon/http/exchange.h"
#include "daemon/proxy/dialer.h"
#include "daemon/proxy/link_pool.h"

namespace pagewarm::proxy {

/// The way to the service, which all relays share.
struct Upstream {
  Dialer dialer;
  LinkPool pool;
  Duration timeout;  ///< For the service to take or send anything.
  std::size_t most_relays;
  std::shared_ptr<const void> ticket = std::make_shared<char>();  ///< Each relay holds a copy, which counts them.

  [[nodiscard]] std::size_t relays() const { return ticket.use_count() - 1; }
};

/// Carries one request to the service and its reply back, both at once. Each side is read only when the other has
/// taken the previous piece. The exchange's callbacks own it, so it ends with the exchange. Loop thread only.
class Relay : public std::enable_shared_from_this<Relay> {
 public:
  Relay(Upstream& upstream, http::ExchangePtr exchange, bool adds_script);

  void start();

 private:
  enum class Upload { sending, awaiting_client, sending_last, done, refused };
  enum class Download { awaiting_head, awaiting_body, awaiting_client, done };

  void dial();
  void attach(LinkPtr link);
  void turn();

  void upload();
  void take_from_client(std::string_view piece, bool last);

  void read_head();
  void begin_reply(const http::MessageHead& head);
  void read_body();
  void hold_page(http::MessageReader::Piece piece);
  void pass_on(std::string_view bytes, bool last);
  void release_link();

  void keep_time();
  void stop_clock();
  void read_failed(const http::Refusal& refusal);
  void give_up(const Error& error);
  void stop();

  Upstream& upstream_;
  const std::shared_ptr<const void> ticket_ = upstream_.ticket;
  const http::ExchangePtr exchange_;
  const bool adds_script_;
  LinkPtr link_;
  Upload upload_ = Upload::sending;
  Download download_ = Download::awaiting_head;
  bool may_retry_ = false;  ///< The link was pooled, and has brought nothing yet.
  bool may_reuse_ = false;
  bool has_sent_head_ = false;
  bool is_tunnel_ = false;
  bool is_stream_ = false;                  ///< Silence is normal, and is nobody's wait.
  std::optional<TimePoint> waiting_since_;  ///< For the service.

  /// A page is held back until it is known where the script goes, since that changes its length.
  struct Page {
    http::Head head;
    std::optional<std::uint64_t> length;
  };
  std::optional<Page> held_;
  std::string page_start_;
};

}  // namespace pagewarm::proxy
