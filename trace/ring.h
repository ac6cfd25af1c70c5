#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace pagewarm::trace {

/// The newest `capacity` items. All its memory is taken at the start.
template <class Item>
class Ring {
 public:
  explicit Ring(std::size_t capacity) : capacity_(std::max<std::size_t>(capacity, 1)) { items_.reserve(capacity_); }

  void push(Item item) {
    if (items_.size() < capacity_) {
      items_.push_back(std::move(item));
      return;
    }
    items_[oldest_] = std::move(item);
    if (++oldest_ == capacity_) oldest_ = 0;
  }

  [[nodiscard]] std::size_t size() const { return items_.size(); }
  /// 0 is the oldest.
  [[nodiscard]] const Item& operator[](std::size_t index) const { return items_[(oldest_ + index) % capacity_]; }

 private:
  std::size_t capacity_;
  std::size_t oldest_ = 0;
  std::vector<Item> items_;
};

}  // namespace pagewarm::trace
