#include <stillframe/pool/fast_slots.h>
#include <stillframe/workers/worker_local.h>
#include <stillframe/workers/worker_pool.h>

#include <algorithm>
#include <cstdint>
#include <mutex>

#include "address_hash.h"
#include "platform.h"

namespace stillframe::detail {
namespace {

// Every WorkerLocal in the process, under fork_safe_lock. A list in each pool would need its lock
// to outlive the pool.
constinit LocalValues* first_local = nullptr;

/// Unique among living threads. The system reuses it, which bounds the values that ended threads
/// leave behind without any work at thread exit.
std::uintptr_t ThisThread() noexcept {
  static constinit thread_local char marker = 0;
  return reinterpret_cast<std::uintptr_t>(&marker);
}

}  // namespace

/// The head of a block. Other threads walk over it, so the value starts on another cache line.
struct LocalValues::Node {
  std::uintptr_t thread;
  void* value;
  Node* next;
  Type block;  // the whole block's size and alignment
};

LocalValues::LocalValues(WorkerPool& pool, const Type& type,
                         std::function<void(void*)> construct) noexcept
    : type_(type), construct_(std::move(construct)), pool_(pool.state_) {
  const std::lock_guard hold(fork_safe_lock);
  next_ = std::exchange(first_local, this);
  if (next_ != nullptr) next_->previous_ = this;
}

LocalValues::~LocalValues() {
  {
    const std::lock_guard hold(fork_safe_lock);
    (previous_ != nullptr ? previous_->next_ : first_local) = next_;
    if (next_ != nullptr) next_->previous_ = previous_;
  }
  Destroy(MoveNodesOnto(nullptr));
}

void* LocalValues::Get() {
  const std::uintptr_t thread = ThisThread();
  std::atomic<Node*>& bucket = buckets_[HashAddress(thread, kBucketBits)];
  for (Node* node = bucket.load(std::memory_order_acquire); node != nullptr; node = node->next) {
    if (node->thread == thread) return node->value;
  }
  return GetSlow(bucket);
}

STILLFRAME_NOINLINE void* LocalValues::GetSlow(std::atomic<Node*>& bucket) {
  constexpr std::size_t kCacheLine = 64;
  static_assert(sizeof(Node) <= kCacheLine);
  const std::size_t alignment = std::max(type_.alignment, kCacheLine);
  const Type block = {alignment + type_.size, alignment, type_.destroy};
  auto* const memory = static_cast<char*>(RentBytes(block.size, alignment));
  try {
    construct_(memory + alignment);
  } catch (...) {
    ReturnBytes(memory, block.size, alignment);
    throw;
  }
  Node* const node = ::new (memory) Node{ThisThread(), memory + alignment, nullptr, block};
  while (!bucket.compare_exchange_weak(node->next, node)) continue;
  return node->value;
}

void LocalValues::Visit(void (*visit)(void* context, void* value), void* context) {
  for (const std::atomic<Node*>& bucket : buckets_) {
    for (Node* node = bucket.load(); node != nullptr; node = node->next)
      visit(context, node->value);
  }
}

void LocalValues::TrimAll(const WorkerPoolState* pool) noexcept {
  Node* nodes = nullptr;
  {
    const std::lock_guard hold(fork_safe_lock);
    for (LocalValues* local = first_local; local != nullptr; local = local->next_) {
      if (local->pool_ == pool) nodes = local->MoveNodesOnto(nodes);
    }
  }
  // Outside the lock, because a value may itself own a WorkerLocal.
  Destroy(nodes);
}

void LocalValues::ForgetPool(const WorkerPoolState* pool) noexcept {
  const std::lock_guard hold(fork_safe_lock);
  for (LocalValues* local = first_local; local != nullptr; local = local->next_) {
    if (local->pool_ == pool) local->pool_ = nullptr;
  }
}

LocalValues::Node* LocalValues::MoveNodesOnto(Node* list) noexcept {
  for (std::atomic<Node*>& bucket : buckets_) {
    Node* node = bucket.load(std::memory_order_acquire);
    bucket.store(nullptr, std::memory_order_relaxed);
    while (node != nullptr) {
      Node* const next = std::exchange(node->next, list);
      list = std::exchange(node, next);
    }
  }
  return list;
}

void LocalValues::Destroy(Node* list) noexcept {
  while (list != nullptr) {
    Node* const node = std::exchange(list, list->next);
    node->block.destroy(node->value);
    ReturnBytes(node, node->block.size, node->block.alignment);
  }
}

}  // namespace stillframe::detail
