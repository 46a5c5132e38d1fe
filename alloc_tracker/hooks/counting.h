// Counts allocations per thread, with no lock and no atomic read-modify-write.
//
// A thread leases a set of counters and is their only writer. Counters are never reset, also when
// they pass to a new thread, so the process's total is just their sum. All state is constant-
// initialized and the thread-local is initial-exec: using it never allocates, so the hooks can run
// before main, inside the dynamic linker and while a thread starts or ends.
#pragma once

#include <atomic>

#include "../src/runtime.h"

namespace stillframe::hooks {

/// On a cache line of its own, so that threads don't slow each other down.
struct alignas(64) Counters {
  std::atomic<std::uint64_t> allocations{0};
  std::atomic<std::uint64_t> bytes{0};
  std::atomic<std::uint64_t> frees{0};
  std::atomic<bool> leased{false};
};

struct ThreadState {
  Counters* fast = nullptr;  // `own` while the context is known to be empty, else null
  Counters* own = nullptr;   // null before the first count, and after the lease has ended
  bool asked_for_lease = false;
  detail::AllocContext context;
  AllocCounts extra;  // what this thread's scopes see on top of `own`
  std::uint64_t ignored_allocations = 0;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local ThreadState t_state;

/// True while every allocation needs its call stack recorded.
inline constinit std::atomic<bool> g_capture_stacks{false};

inline void AddAsOnlyWriter(std::atomic<std::uint64_t>& counter, std::uint64_t amount) {
  counter.store(counter.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
}

/// `caller` is the return address of the function that was asked for memory.
void CountAllocationSlow(std::size_t bytes, const void* caller) noexcept;
void CountFreeSlow() noexcept;

STILLFRAME_ALWAYS_INLINE void CountAllocation(std::size_t bytes, const void* caller) {
  Counters* counters = t_state.fast;
  if (counters == nullptr || g_capture_stacks.load(std::memory_order_relaxed)) [[unlikely]] {
    return CountAllocationSlow(bytes, caller);
  }
  AddAsOnlyWriter(counters->allocations, 1);
  AddAsOnlyWriter(counters->bytes, bytes);
}

STILLFRAME_ALWAYS_INLINE void CountFree() {
  Counters* counters = t_state.fast;
  if (counters == nullptr) [[unlikely]] {
    return CountFreeSlow();
  }
  AddAsOnlyWriter(counters->frees, 1);
}

/// Hides the calling thread's allocations: the tracker's own, and those nested in a counted call.
class Uncounted {
 public:
  Uncounted() {
    t_state.fast = nullptr;
    ++t_state.context.ignores;
  }
  ~Uncounted() {
    --t_state.context.ignores;
    t_state.fast = fast_;
  }
  Uncounted(const Uncounted&) = delete;
  Uncounted& operator=(const Uncounted&) = delete;

 private:
  Counters* fast_ = t_state.fast;
};

void AddToCounters(const AllocCounts& counts);
AllocCounts ReadCounts(Threads threads);

/// Ends the calling thread's lease. What it counts afterwards goes to shared counters.
void EndLease();

}  // namespace stillframe::hooks
