// Asks for a cache line that is about to be written. Any address is safe.
#pragma once

#include <stillframe/config.h>

#include <cstdint>

namespace stillframe::detail {

STILLFRAME_ALWAYS_INLINE void PrefetchForWrite([[maybe_unused]] std::uintptr_t address) noexcept {
#if defined(__GNUC__) && defined(__x86_64__)
  // For baseline x86-64 the builtin prefetches for reading, which leaves the line shared.
  __asm__ volatile("prefetchw {(%0)|[%0]}" : : "r"(address));
#elif defined(__GNUC__)
  __builtin_prefetch(reinterpret_cast<const void*>(address), 1);
#endif
}

}  // namespace stillframe::detail
