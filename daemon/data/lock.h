#pragma once

#include <string>

#include "base/descriptor.h"
#include "base/result.h"

namespace pagewarm::data {

/// Keeps other daemons out of DATA for as long as it exists. Every call may block; one thread at a time.
class Lock {
 public:
  /// Makes DATA if need be, and checks that it may be written. A disk that is full or
  /// read-only is no reason to keep the library from its readers, so there the lock may be left for `renew` to take.
  static Result<Lock> take(const std::string& data);

  /// Takes the lock afresh unless its file is still in place. True if the file had been deleted or replaced.
  Result<bool> renew();

  [[nodiscard]] const std::string& folder() const { return folder_; }

 private:
  explicit Lock(std::string folder) : folder_(std::move(folder)) {}

  [[nodiscard]] std::string path() const { return folder_ + "/pagewarmd.lock"; }
  Result<> lock();

  std::string folder_;
  Descriptor file_;
};

}  // namespace pagewarm::data
