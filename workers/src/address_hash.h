#pragma once

#include <cstddef>
#include <cstdint>

namespace stillframe::detail {

/// Fibonacci hashing: the top `bits` of the product depend on every bit of the address.
constexpr std::size_t HashAddress(std::uint64_t address, int bits) noexcept {
  return static_cast<std::size_t>((address * 0x9E3779B97F4A7C15U) >> (64 - bits));
}

}  // namespace stillframe::detail
