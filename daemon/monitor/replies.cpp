#include "daemon/monitor/replies.h"

#include <utility>

namespace pagewarm::monitor {

void reply_from(loop::WorkerPool& pool, const http::ExchangePtr& exchange, std::string_view media_type,
                std::function<std::string()> make) {
  const auto send = [exchange, media_type](std::string body) {
    exchange->reply({200, {{"Content-Type", std::string(media_type)}, {"Cache-Control", "no-store"}}}, std::move(body));
  };
  if (!pool.run(std::move(make), send))
    exchange->reply_error(503, "too many such requests are waiting; ask less often");
}

}  // namespace pagewarm::monitor
