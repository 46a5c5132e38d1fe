// The slow paths: a thread's own slot, then the shared queue, then the upstream.
#include <stillframe/pool/fast_slots.h>
#include <stillframe/pool/pool_control.h>

#include "backend.h"
#include "platform.h"
#include "sanitizers.h"
#include "shared_queue.h"
#include "thread_cache.h"
#include "upstream.h"

namespace stillframe {
namespace detail {
namespace {

ThreadCache* CurrentOrNewCache() {
  ThreadCache* cache = CurrentCache();
  return cache != nullptr ? cache : StartCache();
}

void* TakeIdle(ThreadCache* cache, std::size_t size_class) {
  return cache != nullptr ? cache->TryRent(size_class)
                          : SharedQueue::Of(size_class).TryPop(nullptr);
}

}  // namespace

void* RentSlow(std::size_t size_class, std::size_t used_bytes) {
  ThreadCache* cache = CurrentOrNewCache();
  void* block = TakeIdle(cache, size_class);
  if (block == nullptr) {
    block = SharedQueue::Of(size_class).Allocate();
    if (cache != nullptr) cache->NoteMiss(block, size_class);
  }
  MarkInUse(block, used_bytes);
  return block;
}

void* TryRentSlow(std::size_t size_class, std::size_t used_bytes) noexcept {
  if (size_class == kOversizeClass) return nullptr;
  void* block = TakeIdle(CurrentCache(), size_class);
  if (block != nullptr) MarkInUse(block, used_bytes);
  return block;
}

void ReturnSlow(void* block, std::size_t size_class) noexcept {
  MarkIdle(block, ClassBytes(size_class));
  ThreadCache* cache = CurrentOrNewCache();
  // Under a sanitizer, the fast path has not tried the slot.
  if (cache == nullptr) {
    SharedQueue::Of(size_class).Push({&block, 1});
  } else if (!cache->Slots()[size_class].TryPush(block)) {
    cache->Return(block, size_class);
  }
}

void PrewarmBlocks(std::size_t size_class, std::size_t count) {
  if (size_class != kOversizeClass) SharedQueue::Of(size_class).Prewarm(count);
}

}  // namespace detail

PoolStats GetPoolStats() noexcept {
  PoolStats stats;
  detail::ReadUpstreamStats(stats);
  detail::SharedQueue::ReadStats(stats);
  return stats;
}

void SetPoolBudget(std::size_t shared_bytes) noexcept {
  detail::SharedQueue::SetBudget(shared_bytes);
}

void TrimPool() noexcept {
  if (detail::ThreadCache* cache = detail::CurrentCache()) cache->Trim();
  detail::SharedQueue::TrimAll();
  detail::BackendCollect();
}

}  // namespace stillframe
