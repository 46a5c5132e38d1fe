// Event types that the tests share.
#pragma once

#include <stillframe/events.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace stillframe::test {

/// Counts the live instances, and ends the program if one is destroyed twice.
class Counted {
 public:
  Counted() noexcept { ++live; }
  Counted(const Counted& /*other*/) noexcept { ++live; }
  Counted& operator=(const Counted& /*other*/) noexcept = default;
  ~Counted() {
    if (!alive_) std::abort();
    alive_ = false;
    --live;
  }
  bool operator==(const Counted& /*other*/) const { return true; }

  static inline int live = 0;

 private:
  volatile bool alive_ = true;
};

struct Sound {
  int id, volume;
  [[nodiscard]] int MergeKey() const { return id; }
  void Merge(const Sound& newer) { volume = std::max(volume, newer.volume); }
  bool operator==(const Sound&) const = default;
};

struct Move {
  int dx;
  bool MergeAdjacent(const Move& newer) {
    dx += newer.dx;
    return true;
  }
};

struct Failure {};

template <class T>
std::vector<T> PopAll(EventQueue<T>& queue) {
  std::vector<T> events;
  while (std::optional<T> event = queue.TryPop()) events.push_back(std::move(*event));
  return events;
}

using Ints = std::vector<int>;

}  // namespace stillframe::test
