// What the pool needs from the operating system. CMake picks the file that defines it.
#pragma once

#include <stillframe/pool/fast_slots.h>

#include <cstddef>

namespace stillframe::detail {

class ThreadCache;

/// Returns zeroed pages that take memory only once they are touched, or null.
void* MapPages(std::size_t bytes) noexcept;
void UnmapPages(void* pages, std::size_t bytes) noexcept;

/// The calling thread's cache, or null. Never allocates.
ThreadCache* CurrentCache() noexcept;

/// Gives the calling thread a cache, which is destroyed when the thread exits. Returns null if the
/// thread is exiting already or the system refuses; it then works on the shared queues alone.
ThreadCache* StartCache() noexcept;

}  // namespace stillframe::detail
