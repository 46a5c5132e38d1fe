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
  // The fast path works between floor and end. Only the owning thread touches a slot, except that
  // another may close it by setting `end` to 0.
  void** top = nullptr;
  void** floor = nullptr;
  std::atomic<std::uintptr_t> end = 0;

  STILLFRAME_ALWAYS_INLINE bool TryPop(void*& block) noexcept {
    if (top == floor) [[unlikely]] {
      return false;
    }
    block = *--top;
    return true;
  }

  STILLFRAME_ALWAYS_INLINE bool TryPush(void* block) noexcept {
    void** const place = top;
    if (reinterpret_cast<std::uintptr_t>(place) >= end.load(std::memory_order_relaxed)) [[unlikely]] {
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

STILLFRAME_ALWAYS_INLINE void ReturnBlock(void* block, std::size_t size_class) noexcept {
  if (!ThreadSlots()[size_class].TryPush(block)) ReturnSlow(block, size_class);
}

/// The smallest block size for `bytes` that is sure to have `alignment`, a power of two.
STILLFRAME_ALWAYS_INLINE constexpr std::size_t AlignedBytes(std::size_t bytes,
                                                            std::size_t alignment) noexcept {
  const std::size_t least = alignment > kNaturalAlignment ? alignment * kMinArrayCapacity : alignment;
  return ((bytes > least ? bytes : least) + alignment - 1) & ~(alignment - 1);
}

/// Rents by size in bytes, for callers that pass the same size and alignment to ReturnBytes.
STILLFRAME_ALWAYS_INLINE void* RentBytes(std::size_t bytes, std::size_t alignment) {
  const std::size_t aligned = AlignedBytes(bytes, alignment);
  if ((bytes > kMaxBlockBytes) | (aligned > kMaxBlockBytes)) [[unlikely]] {
    return RentOversize(bytes, alignment, bytes);
  }
  return RentBlock(ClassOf(aligned), bytes);
}

STILLFRAME_ALWAYS_INLINE void ReturnBytes(void* block, std::size_t bytes,
                                          std::size_t alignment) noexcept {
  const std::size_t aligned = AlignedBytes(bytes, alignment);
  if (aligned > kMaxBlockBytes) [[unlikely]] {
    ReturnOversize(block, bytes, alignment);
  } else {
    ReturnBlock(block, ClassOf(aligned));
  }
}

}  // namespace stillframe::detail
