#pragma once

#include "readahead/naming/token.h"

namespace pagewarm::naming {

/// Rewrites dates as year, month, day. "02-01-2023" is in January unless another name shows that months come first.
class Dates {
 public:
  void observe(const Tokens& tokens);
  void apply(Tokens& tokens) const;

 private:
  bool day_first_seen_ = false, month_first_seen_ = false;
};

}  // namespace pagewarm::naming
