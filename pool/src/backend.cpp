#include "backend.h"

#include <stillframe/pool/brief_lock.h>

#include <atomic>
#include <mutex>
#include <new>
#include <thread>

#include "sanitizers.h"

namespace stillframe::detail {
namespace {

constinit BriefLock g_gate;  // guards the choice, and the way into mimalloc
constinit std::atomic<bool> g_chosen = false;
constinit Mimalloc g_mimalloc{};
constinit std::atomic<int> g_threads_inside = 0;

bool UsesMimalloc() {
  if (!g_chosen.load(std::memory_order_acquire)) {
    // Sanitizers can't see into mimalloc. Loading is done outside the lock because it takes the
    // loader's, which a library's constructor already holds when it rents.
    const Mimalloc loaded = UnderSanitizer() ? Mimalloc{} : LoadMimalloc();
    const std::lock_guard lock(g_gate);
    if (!g_chosen.load(std::memory_order_relaxed)) g_mimalloc = loaded;
    g_chosen.store(true, std::memory_order_release);
  }
  return g_mimalloc.malloc_aligned != nullptr;
}

struct InsideMimalloc {
  InsideMimalloc() {
    const std::lock_guard lock(g_gate);
    ++g_threads_inside;
  }
  ~InsideMimalloc() { --g_threads_inside; }
};

}  // namespace

void* BackendAllocate(std::size_t bytes, std::size_t alignment) noexcept {
  if (!UsesMimalloc()) return ::operator new (bytes, std::align_val_t{alignment}, std::nothrow);
  const InsideMimalloc inside;
  return g_mimalloc.malloc_aligned(bytes, alignment);
}

void BackendFree(void* block, std::size_t alignment) noexcept {
  if (!UsesMimalloc()) return ::operator delete (block, std::align_val_t{alignment});
  const InsideMimalloc inside;
  g_mimalloc.free(block);
}

void BackendCollect() noexcept {
  if (!g_chosen.load(std::memory_order_acquire) || !UsesMimalloc()) return;
  const InsideMimalloc inside;
  g_mimalloc.collect(true);
}

const char* BackendName() noexcept { return UsesMimalloc() ? "mimalloc" : "system"; }

void LockBackend() noexcept {
  g_gate.lock();
  while (g_threads_inside != 0) std::this_thread::yield();
}

void UnlockBackend() noexcept { g_gate.unlock(); }

}  // namespace stillframe::detail
