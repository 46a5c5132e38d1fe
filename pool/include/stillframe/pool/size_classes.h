// One pool of byte blocks serves every element type. Blocks come in four sizes per doubling (32,
// 40, 48, 56, 64, 80, ...), so an array of any type is within 25% of its block, and doubling an
// array's capacity always moves it up four classes.
#pragma once

#include <stillframe/config.h>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace stillframe::detail {

inline constexpr std::size_t kMinBlockBytes = 32;
inline constexpr std::size_t kMaxBlockBytes = std::size_t{16} << 20;
inline constexpr std::size_t kClassesPerDoubling = 4;
inline constexpr std::size_t kClassCount = 77;

/// The class of a block that is too large to keep. Its slot is always both empty and full.
inline constexpr std::size_t kOversizeClass = kClassCount;

/// A larger request is refused with bad_alloc before it reaches the upstream.
inline constexpr std::size_t kMaxRequestBytes =
    static_cast<std::size_t>(sizeof(void*) == 8 ? std::uint64_t{256} << 30 : INT32_MAX);

/// floor(4 * log2(value)) plus a constant, in steps that are linear within a doubling: a double's
/// exponent and two leading digits. Converting is faster than the bit scan of baseline x86-64.
STILLFRAME_ALWAYS_INLINE constexpr std::size_t QuarterLog2(std::size_t value) noexcept {
  return static_cast<std::size_t>(
      __builtin_bit_cast(std::uint64_t, static_cast<double>(static_cast<std::int64_t>(value))) >>
      50);
}

/// The smallest class that holds `bytes`, which is at most kMaxBlockBytes.
STILLFRAME_ALWAYS_INLINE constexpr std::size_t ClassOf(std::size_t bytes) noexcept {
  constexpr std::size_t kFirst = QuarterLog2(kMinBlockBytes - 1);
  return QuarterLog2((bytes > kMinBlockBytes ? bytes : kMinBlockBytes) - 1) - kFirst;
}

constexpr std::size_t ClassBytes(std::size_t size_class) noexcept {
  return (4 + size_class % kClassesPerDoubling) << (3 + size_class / kClassesPerDoubling);
}

/// A block is aligned for anything whose size is a multiple of its alignment, up to this...
inline constexpr std::size_t kNaturalAlignment = 4096;
/// ...and for any type of which it holds this many.
inline constexpr std::size_t kMinArrayCapacity = 32;

constexpr std::size_t ClassAlignment(std::size_t size_class) noexcept {
  const std::size_t bytes = ClassBytes(size_class);
  const std::size_t natural = std::size_t{1} << std::countr_zero(bytes);
  const std::size_t for_arrays = std::bit_floor(bytes) / kMinArrayCapacity;
  if (natural <= kNaturalAlignment) return natural;
  return for_arrays > kNaturalAlignment ? for_arrays : kNaturalAlignment;
}

static_assert(ClassOf(kMaxBlockBytes) == kClassCount - 1);
static_assert(ClassBytes(kClassCount - 1) == kMaxBlockBytes);

}  // namespace stillframe::detail
