// Bump allocation over a chain of pooled chunks. Each frame walks the same chain from its start, so
// a frame that fitted once fits again.
#pragma once

#include <stillframe/config.h>

#include <cstddef>
#include <cstdint>
#include <memory_resource>

namespace stillframe {

/// A memory resource for one thread, whose memory lives until the next Reset(). Deallocating does
/// nothing. It takes from the pool only when a frame needs more than any before it.
class STILLFRAME_API FrameArena final : public std::pmr::memory_resource {
 public:
  FrameArena() noexcept = default;
  /// Starts with room for `bytes`. Throws std::bad_alloc.
  explicit FrameArena(std::size_t bytes);
  FrameArena(const FrameArena&) = delete;
  FrameArena& operator=(const FrameArena&) = delete;
  ~FrameArena() override;

  /// allocate() without the virtual call. `alignment` is a power of two. Throws std::bad_alloc.
  [[nodiscard]] STILLFRAME_ALWAYS_INLINE void* Allocate(
      std::size_t bytes, std::size_t alignment = alignof(std::max_align_t)) {
    const std::uintptr_t start = (cursor_ + alignment - 1) & ~(alignment - 1);
    if (start >= fast_end_ || bytes > fast_end_ - start) [[unlikely]] {
      return AllocateSlow(bytes, alignment);
    }
    cursor_ = start + bytes;
    return reinterpret_cast<void*>(start);
  }

  /// Ends the life of everything allocated so far, and keeps the storage. It runs no destructors:
  /// destroy the containers first.
  void Reset() noexcept;

  /// Like Reset(), and gives the storage back to the pool.
  void Release() noexcept;

  /// The bytes consumed since the last Reset(), padding and skipped chunk ends included.
  [[nodiscard]] std::size_t size() const noexcept;
  /// The bytes that the arena holds.
  [[nodiscard]] std::size_t capacity() const noexcept;

 private:
  struct Chunk;

  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    return Allocate(bytes, alignment);
  }
  void do_deallocate(void* /*memory*/, std::size_t /*bytes*/, std::size_t /*alignment*/) override {}
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  void* AllocateSlow(std::size_t bytes, std::size_t alignment);
  void Enter(Chunk* chunk) noexcept;

  std::uintptr_t cursor_ = 0;
  std::uintptr_t fast_end_ = 0;  // the current chunk's end; 0 under ASan, to force the slow path
  Chunk* current_ = nullptr;
  Chunk* first_ = nullptr;
};

}  // namespace stillframe
