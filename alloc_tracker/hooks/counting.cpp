#include "counting.h"

#include <cerrno>

#include "platform.h"
#include "recorder.h"
#include "stacks.h"
#include "witness.h"

namespace stillframe::hooks {
namespace {

constexpr std::size_t kLeases = 1024;

constinit Counters g_leases[kLeases];
constinit std::atomic<std::size_t> g_leases_used{0};
constinit Counters g_shared;  // for threads without a lease

AllocCounts Read(const Counters& counters) {
  return {counters.allocations.load(std::memory_order_relaxed),
          counters.bytes.load(std::memory_order_relaxed),
          counters.frees.load(std::memory_order_relaxed)};
}

void TakeLease(ThreadState& state) {
  state.asked_for_lease = true;
  const Uncounted uncounted;
  if (!EndLeaseAtThreadExit()) return;
  for (std::size_t i = 0; i < kLeases; ++i) {
    Counters& counters = g_leases[i];
    // Acquire: this thread goes on from the previous holder's last counts.
    if (counters.leased.load(std::memory_order_relaxed) ||
        counters.leased.exchange(true, std::memory_order_acquire)) {
      continue;
    }
    std::size_t used = g_leases_used.load(std::memory_order_relaxed);
    while (used <= i && !g_leases_used.compare_exchange_weak(used, i + 1)) {
    }
    state.own = &counters;
    state.extra = state.extra - Read(counters);
    return;
  }
}

// Returns false if the thread is ignored.
bool Prepare(ThreadState& state) {
  const detail::AllocContext& context = state.context;
  if (context.ignores > 0) return false;
  if (!state.asked_for_lease) TakeLease(state);
  if (context.guards == 0 && context.zone == nullptr && context.witness == nullptr) {
    state.fast = state.own;
  }
  return true;
}

}  // namespace

void AddToCounters(const AllocCounts& counts) {
  ThreadState& state = t_state;
  if (state.own != nullptr) {
    AddAsOnlyWriter(state.own->allocations, counts.allocations);
    AddAsOnlyWriter(state.own->bytes, counts.bytes);
    AddAsOnlyWriter(state.own->frees, counts.frees);
    return;
  }
  g_shared.allocations.fetch_add(counts.allocations, std::memory_order_relaxed);
  g_shared.bytes.fetch_add(counts.bytes, std::memory_order_relaxed);
  g_shared.frees.fetch_add(counts.frees, std::memory_order_relaxed);
  state.extra += counts;
}

void CountAllocationSlow(std::size_t bytes, const void* caller) noexcept {
  ThreadState& state = t_state;
  if (!Prepare(state)) {
    ++state.ignored_allocations;
    return;
  }
  const detail::AllocContext& context = state.context;
  const bool wants_stack = context.guards > 0 || context.witness != nullptr ||
                           g_capture_stacks.load(std::memory_order_relaxed);
  if (!wants_stack && (context.zone == nullptr || !AnyRecorder())) {
    return AddToCounters({1, bytes, 0});
  }

  const Uncounted uncounted;
  const int saved_errno = errno;
  void* buffer[kCaptureDepth];
  const Stack stack = wants_stack ? CaptureStack(buffer, caller) : Stack{};
  if (context.guards > 0) AbortInGuard(bytes, stack);
  if (context.witness != nullptr) Testify(context.witness, bytes, stack);
  CountAndRecord(bytes, stack, context.zone);
  errno = saved_errno;
}

void CountFreeSlow() noexcept {
  if (Prepare(t_state)) AddToCounters({0, 0, 1});
}

AllocCounts ReadCounts(Threads threads) {
  if (threads == Threads::kThis) {
    return t_state.own != nullptr ? t_state.extra + Read(*t_state.own) : t_state.extra;
  }
  AllocCounts total = Read(g_shared);
  const std::size_t used = g_leases_used.load(std::memory_order_relaxed);
  for (std::size_t i = 0; i < used; ++i) total += Read(g_leases[i]);
  return total;
}

void EndLease() {
  ThreadState& state = t_state;
  if (state.own == nullptr) return;
  state.extra += Read(*state.own);
  state.own->leased.store(false, std::memory_order_release);
  state.own = state.fast = nullptr;
}

}  // namespace stillframe::hooks
