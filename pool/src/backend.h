// The allocators that can stand behind the pool by default.
#pragma once

#include <cstddef>

namespace stillframe::detail {

/// The parts of mimalloc's interface that the pool uses.
struct Mimalloc {
  void* (*malloc)(std::size_t bytes);
  void* (*malloc_aligned_at)(std::size_t bytes, std::size_t alignment, std::size_t offset);
  void (*free)(void* block);
  void (*collect)(bool force);
};

/// Returns null functions where mimalloc is not to be had. CMake picks the definition.
Mimalloc LoadMimalloc() noexcept;

/// Returns null when memory is exhausted.
void* BackendAllocate(std::size_t bytes, std::size_t alignment) noexcept;
void BackendFree(void* block, std::size_t alignment) noexcept;
/// Gives freed memory back to the operating system.
void BackendCollect() noexcept;
const char* BackendName() noexcept;

/// Waits until no thread is inside mimalloc, which has no fork handlers, and keeps them out.
void LockBackend() noexcept;
void UnlockBackend() noexcept;

}  // namespace stillframe::detail
