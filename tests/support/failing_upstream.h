// An upstream for the pool that runs out of memory when a test says so.
#pragma once

#include <stillframe/pool/pool_control.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory_resource>
#include <new>

namespace stillframe::test {

class FailingUpstream final : public std::pmr::memory_resource {
 public:
  /// The first call makes it the pool's upstream, and so must come before the first rent.
  static FailingUpstream& Install() {
    static FailingUpstream* const upstream = [] {
      auto* created = new FailingUpstream;
      if (!SetPoolUpstream(created)) std::abort();
      return created;
    }();
    return *upstream;
  }

  /// Lets `count` more allocations through, and refuses all after them.
  void FailAfter(std::int64_t count) { allowed_ = count; }
  void NeverFail() { allowed_ = INT64_MAX; }
  [[nodiscard]] bool HasFailed() const { return allowed_ < 0; }
  [[nodiscard]] std::int64_t LiveBytes() const { return live_bytes_; }

  /// Runs `work` on an empty pool with the first allocation failing, then the second, and so on
  /// until none fails. Returns the number of runs that met a failure.
  template <class Work>
  int FailEachInTurn(Work work) {
    for (int allowed = 0;; ++allowed) {
      TrimPool();
      FailAfter(allowed);
      work();
      const bool failed = HasFailed();
      NeverFail();
      TrimPool();
      if (!failed) return allowed;
    }
  }

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    if (--allowed_ < 0) throw std::bad_alloc();
    live_bytes_ += static_cast<std::int64_t>(bytes);
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }
  void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override {
    live_bytes_ -= static_cast<std::int64_t>(bytes);
    std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::atomic<std::int64_t> allowed_ = INT64_MAX;
  std::atomic<std::int64_t> live_bytes_ = 0;
};

}  // namespace stillframe::test
