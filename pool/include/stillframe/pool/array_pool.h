// The typed face of the pool: maps a count of elements to a class of byte blocks.
#pragma once

#include <stillframe/config.h>
#include <stillframe/pool/fast_slots.h>
#include <stillframe/pool/pooled_array.h>

#include <bit>
#include <cstddef>
#include <cstring>
#include <optional>
#include <type_traits>

namespace stillframe {

/// Rents arrays in twelve sizes, 32 to 65,536 elements. A larger request gets exactly the capacity
/// that it asks for. Every function may be called from any thread.
template <class T>
class ArrayPool {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "ArrayPool runs no constructors or destructors, so T must be trivially copyable "
                "and not const. PooledVector<T> takes any type.");

 public:
  ArrayPool() = delete;

  /// Returns `size` elements of unspecified value. Allocates only if the pool has no idle array of
  /// that size. Throws std::bad_alloc.
  [[nodiscard]] STILLFRAME_ALWAYS_INLINE static PooledArray<T> Rent(std::size_t size) {
    if (size - 1 >= kLargestFastSize) [[unlikely]] {
      const Unusual unusual = RentUnusual(size);
      return {unusual.block, size, unusual.size_class};
    }
    const std::size_t size_class = FastClass(size);
    return {detail::RentBlock(size_class, size * sizeof(T)), size, size_class};
  }

  /// Like Rent, with every byte zero.
  [[nodiscard]] static PooledArray<T> RentZeroed(std::size_t size) {
    PooledArray<T> array = Rent(size);
    if (size != 0) std::memset(static_cast<void*>(array.data()), 0, size * sizeof(T));
    return array;
  }

  /// Like Rent, but empty where Rent would allocate. Never allocates, even on a new thread.
  [[nodiscard]] static std::optional<PooledArray<T>> TryRent(std::size_t size) noexcept {
    if (size == 0) return PooledArray<T>();
    const std::size_t size_class = AnyClass(size);
    void* block;
    if (!detail::ThreadSlots()[size_class].TryPop(block)) {
      block = detail::TryRentSlow(size_class, size * sizeof(T));
      if (block == nullptr) return std::nullopt;
    }
    return PooledArray<T>(block, size, size_class);
  }

  /// Allocates `count` more arrays for Rent(size), which any thread can take. The pool keeps that
  /// many whatever its budget, until TrimPool(). Does nothing for arrays over 16 MiB.
  /// Throws std::bad_alloc, and then adds none.
  static void Prewarm(std::size_t size, std::size_t count) {
    if (size != 0) detail::PrewarmBlocks(AnyClass(size), count);
  }

 private:
  struct Unusual {
    void* block;
    std::size_t size_class;
  };

  static constexpr std::size_t kLargestKeptSize = detail::kMaxBlockBytes / sizeof(T);
  static constexpr std::size_t kLargestFastSize = kLargestKeptSize < detail::kMinArrayCapacity ? 0
                                                  : kLargestKeptSize < detail::kMaxArrayCapacity
                                                      ? std::bit_floor(kLargestKeptSize)
                                                      : detail::kMaxArrayCapacity;

  // Requires 0 < size <= kLargestFastSize.
  STILLFRAME_ALWAYS_INLINE static std::size_t FastClass(std::size_t size) noexcept {
    constexpr std::size_t kLowBits = detail::kMinArrayCapacity - 1;
    constexpr std::size_t kWithinDoubling = detail::kClassesPerDoubling - 1;
    constexpr std::size_t kOffset = detail::ClassOf(detail::kMinArrayCapacity * sizeof(T)) +
                                    detail::ClassOffset(alignof(T)) - detail::QuarterLog2(kLowBits);
    return (detail::QuarterLog2((size - 1) | kLowBits) | kWithinDoubling) + kOffset;
  }

  // Requires 0 < size.
  static std::size_t AnyClass(std::size_t size) noexcept {
    if (size <= kLargestFastSize) return FastClass(size);
    if (size <= detail::kMaxArrayCapacity) return detail::kOversizeClass;  // once it is rounded up
    if (size > kLargestKeptSize) return detail::kOversizeClass;
    return detail::ClassFor(size * sizeof(T), alignof(T));
  }

  // Returns plain values, so that the caller's handle can stay in registers.
  STILLFRAME_NOINLINE static Unusual RentUnusual(std::size_t size) {
    if (size == 0) return {nullptr, 0};
    const std::size_t capacity = detail::ArrayCapacity(size);
    if (capacity > detail::kMaxRequestBytes / sizeof(T)) detail::ThrowBadAlloc();
    const std::size_t size_class = AnyClass(size);
    return {size_class == detail::kOversizeClass
                ? detail::RentOversize(capacity * sizeof(T), alignof(T), size * sizeof(T))
                : detail::RentBlock(size_class, size * sizeof(T)),
            size_class};
  }
};

}  // namespace stillframe
