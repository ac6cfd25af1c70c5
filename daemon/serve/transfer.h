#pragma once

#include <future>
#include <optional>
#include <unordered_map>

#include "daemon/http/exchange.h"
#include "readahead/storage/path.h"

namespace pagewarm::serve {

struct Services;

/// Lines up the requests for pages of one archive in order of arrival. A browser asks for the page on screen and two
/// more at once; read together from one file they make the disk seek back and forth, and the first may end last.
/// Loop thread only.
class ReadQueue {
 public:
  struct Ticket {
    std::shared_future<void> earlier;  ///< Ready when the request before has been read. Not valid if there is none.
    std::optional<std::promise<void>> mine;  ///< Dropping it lets the next one go.
  };

  /// Empty for a path that is in no archive.
  [[nodiscard]] Ticket join(const storage::Path& page);

 private:
  std::unordered_map<storage::Path, std::shared_future<void>> last_in_line_;
};

/// Answers a GET or HEAD of a file or page, and moves its reader there. The socket asks for each chunk in turn, so a
/// slow client costs one chunk, and time spent on the storage and on the client never overlap.
void send_file(Services& services, const http::ExchangePtr& exchange, storage::Path path);

}  // namespace pagewarm::serve
