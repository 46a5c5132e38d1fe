// The inlined fast path: each thread has a stack of idle blocks per size class.
//
// The stack is an array of pointers beside the blocks, not a list through them. Blocks of one size
// tend to share cache sets, so walking a list through a few hundred of them misses at every step.
//
// A thread that has no cache yet, and every thread under a sanitizer, sees a table whose slots are
// all both empty and full. So the fast path tests for neither case.
#pragma once

#include <stillframe/config.h>
#include <stillframe/pool/size_classes.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace stillframe::detail {

struct alignas(4 * sizeof(void*)) Slot {
  // One block is kept apart from the stack: most rents then don't wait for the last change to
  // `top`.
  void* hot = nullptr;
  // The fast path works between floor and end. An `end` of 0 closes the slot to all returns. Only
  // the owning thread touches a slot, except that another may close it.
  void** top = nullptr;
  void** floor = nullptr;
  std::atomic<std::uintptr_t> end = 0;

  STILLFRAME_ALWAYS_INLINE bool TryPop(void*& block) noexcept {
    if (hot != nullptr) {
      block = hot;
      hot = nullptr;
      return true;
    }
    if (top == floor) [[unlikely]] {
      return false;
    }
    block = *--top;
    return true;
  }

  STILLFRAME_ALWAYS_INLINE bool TryPush(void* block) noexcept {
    const std::uintptr_t limit = end.load(std::memory_order_relaxed);
    if (hot == nullptr && limit != 0) {
      hot = block;
      return true;
    }
    void** const place = top;
    if (reinterpret_cast<std::uintptr_t>(place) >= limit) [[unlikely]] {
      return false;
    }
    *place = block;
    top = place + 1;
    return true;
  }
};

// ThreadSlots() returns the calling thread's kClassCount + 1 slots. A compiler may keep the address
// of a thread_local across a call, which is wrong once a fiber resumes on another thread. Volatile
// assembly is read afresh each time, at the cost of an initial-exec access.
#if defined(__GLIBC__) && defined(__x86_64__) && defined(__LP64__)
#define STILLFRAME_INLINE_THREAD_SLOTS
STILLFRAME_ALWAYS_INLINE Slot* ThreadSlots() noexcept {
  Slot* slots;
  __asm__ volatile(
      "{movq stillframe_thread_slots@gottpoff(%%rip), %0; movq %%fs:(%0), %0"
      "|mov %0, qword ptr [rip + stillframe_thread_slots@gottpoff]; mov %0, qword ptr fs:[%0]}"
      : "=r"(slots));
  return slots;
}
#elif defined(__GLIBC__) && defined(__aarch64__) && defined(__LP64__)
#define STILLFRAME_INLINE_THREAD_SLOTS
STILLFRAME_ALWAYS_INLINE Slot* ThreadSlots() noexcept {
  Slot* slots;
  void* thread;
  __asm__ volatile(
      "mrs %1, tpidr_el0\n"
      "adrp %0, :gottprel:stillframe_thread_slots\n"
      "ldr %0, [%0, #:gottprel_lo12:stillframe_thread_slots]\n"
      "ldr %0, [%1, %0]"
      : "=r"(slots), "=r"(thread));
  return slots;
}
#else
STILLFRAME_API Slot* ThreadSlots() noexcept;
#endif

// The slow paths. `used_bytes` is the part that the renter may touch: ASan guards the rest.
STILLFRAME_API void* RentSlow(std::size_t size_class, std::size_t used_bytes);
STILLFRAME_API void* TryRentSlow(std::size_t size_class, std::size_t used_bytes) noexcept;
STILLFRAME_API void ReturnSlow(void* block, std::size_t size_class) noexcept;
STILLFRAME_API void* RentOversize(std::size_t bytes, std::size_t alignment, std::size_t used_bytes);
STILLFRAME_API void ReturnOversize(void* block, std::size_t bytes, std::size_t alignment) noexcept;
STILLFRAME_API void PrewarmBlocks(std::size_t size_class, std::size_t count);

/// Out of line, so that headers need no `throw` and compile with -fno-exceptions.
[[noreturn]] STILLFRAME_API void ThrowBadAlloc();

STILLFRAME_ALWAYS_INLINE void* RentBlock(std::size_t size_class, std::size_t used_bytes) {
  void* block;
  return ThreadSlots()[size_class].TryPop(block) ? block : RentSlow(size_class, used_bytes);
}

/// The smallest block size for `bytes` that is sure to have `alignment`, a power of two.
STILLFRAME_ALWAYS_INLINE constexpr std::size_t AlignedBytes(std::size_t bytes,
                                                            std::size_t alignment) noexcept {
  const std::size_t least =
      alignment > kNaturalAlignment ? alignment * kMinArrayCapacity : alignment;
  return ((bytes > least ? bytes : least) + alignment - 1) & ~(alignment - 1);
}

/// The class for any size and alignment.
STILLFRAME_ALWAYS_INLINE constexpr std::size_t ClassFor(std::size_t bytes,
                                                        std::size_t alignment) noexcept {
  if (bytes - 1 < kSmallBytes && alignment <= kPlainAlignment) [[likely]] {
    return kSmallClasses.by_last_word[((bytes - 1) | (alignment - 1)) / 8];
  }
  if (bytes > kMaxBlockBytes || alignment > kMaxBlockBytes ||
      AlignedBytes(bytes, alignment) > kMaxBlockBytes)
    return kOversizeClass;
  return ClassOf(AlignedBytes(bytes, alignment)) + ClassOffset(alignment);
}

/// Rents by size in bytes, for callers that pass the same size and alignment to ReturnBytes.
STILLFRAME_ALWAYS_INLINE void* RentBytes(std::size_t bytes, std::size_t alignment) {
  const std::size_t size_class = ClassFor(bytes, alignment);
  void* block;
  if (ThreadSlots()[size_class].TryPop(block)) return block;
  return size_class != kOversizeClass ? RentSlow(size_class, bytes)
                                      : RentOversize(bytes, alignment, bytes);
}

STILLFRAME_ALWAYS_INLINE void ReturnBytes(void* block, std::size_t bytes,
                                          std::size_t alignment) noexcept {
  const std::size_t size_class = ClassFor(bytes, alignment);
  if (ThreadSlots()[size_class].TryPush(block)) return;
  size_class != kOversizeClass ? ReturnSlow(block, size_class)
                               : ReturnOversize(block, bytes, alignment);
}

}  // namespace stillframe::detail
