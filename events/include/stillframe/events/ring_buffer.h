// A fixed number of elements in one pooled block, oldest first.
//
// The ring keeps a count beside its two ends, so every slot is usable. Indices wrap by a
// comparison, not a mask, so the capacity is exactly what was asked for. An emptied ring starts
// again at its first slot, so one that is drained every frame stays in the same cache lines.
#pragma once

#include <stillframe/config.h>
#include <stillframe/events/detail/construct.h>
#include <stillframe/events/detail/ring_iterator.h>
#include <stillframe/pool/pool_allocator.h>

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

namespace stillframe {

namespace detail {
template <class Slot>
struct Lane;
}

/// For one thread at a time. Only construction and copying allocate, from the pool. A reference to
/// an element lasts until that element is removed; an iterator, until any element is added at the
/// front or removed. Preconditions are checked by assert().
template <class T>
class RingBuffer {
 public:
  using value_type = T;
  using iterator = detail::RingIterator<RingBuffer, T>;
  using const_iterator = detail::RingIterator<const RingBuffer, const T>;

  /// A ring of capacity zero, as a ring also is once moved from.
  RingBuffer() = default;
  explicit RingBuffer(std::size_t capacity)
      : slots_(capacity == 0 ? nullptr : PoolAllocator<T>{}.allocate(capacity)),
        capacity_(capacity) {}
  RingBuffer(const RingBuffer& other) requires std::is_copy_constructible_v<T>
      : RingBuffer(other.capacity_) {
    for (const T& element : other) EmplaceBack(element);
  }
  RingBuffer(RingBuffer&& other) noexcept { swap(other); }
  RingBuffer& operator=(RingBuffer other) noexcept {
    swap(other);
    return *this;
  }
  ~RingBuffer() {
    if (slots_ == nullptr) return;
    Clear();
    PoolAllocator<T>{}.deallocate(slots_, capacity_);
  }

  /// Adds `value` as the newest element. If the ring is full, returns false and leaves it unmoved.
  bool TryPush(const T& value) { return TryEmplace(value); }
  bool TryPush(T&& value) { return TryEmplace(std::move(value)); }
  template <class... Args>
  bool TryEmplace(Args&&... args) {
    if (full()) return false;
    EmplaceBack(std::forward<Args>(args)...);
    return true;
  }

  /// Adds `value`, which may be a copy of any element, in place of the oldest one if the ring is
  /// full. Returns whether an element was lost.
  bool PushOverwrite(T value) {
    if (!full()) {
      EmplaceBack(std::move(value));
      return false;
    }
    if (capacity_ == 0) return true;
    // A full ring's ends meet, so the oldest element's slot becomes the newest.
    if constexpr (std::is_nothrow_move_constructible_v<T>) {
      const std::size_t slot = head_;
      slots_[slot].~T();
      Build(slot, std::move(value));
      head_ = tail_ = slot + 1 == capacity_ ? 0 : slot + 1;
    } else {
      DropFront();
      EmplaceBack(std::move(value));
    }
    return true;
  }

  /// Removes and returns the oldest element, if there is one.
  std::optional<T> TryPop() {
    if (empty()) return std::nullopt;
    T oldest(std::move(front()));
    DropFront();
    return std::optional<T>(std::in_place, std::move(oldest));
  }

  /// Builds a newest or an oldest element. The ring must not be full.
  template <class... Args>
  T& EmplaceBack(Args&&... args) {
    assert(!full() && "RingBuffer is full");
    // Counting first, and wrapping by a branch, lets the next push start before this one ends.
    const std::size_t tail = tail_;
    const std::size_t capacity = capacity_;
    ++size_;
    tail_ = tail + 1;
    Uncount unless_built{this};
    T& element = Build(tail, std::forward<Args>(args)...);
    unless_built.ring = nullptr;
    if (tail + 1 == capacity) [[unlikely]] {
      tail_ = 0;
    }
    return element;
  }
  template <class... Args>
  T& EmplaceFront(Args&&... args) {
    assert(!full() && "RingBuffer is full");
    const std::size_t head = Before(head_);
    T& element = Build(head, std::forward<Args>(args)...);
    head_ = head;
    ++size_;
    return element;
  }

  /// Copies `values` to the back. There must be room for all of them.
  void Append(std::span<const T> values) {
    assert(values.size() <= capacity_ - size_ && "RingBuffer is full");
    while (!values.empty()) {
      const std::size_t count = std::min(values.size(), capacity_ - tail_);
      std::uninitialized_copy_n(values.data(), count, slots_ + tail_);
      tail_ = Wrap(tail_ + count);
      size_ += count;
      values = values.subspan(count);
    }
  }

  /// Destroys the `count` oldest elements, or the newest one. They must exist.
  void DropFront(std::size_t count = 1) noexcept {
    assert(count <= size_ && "RingBuffer index out of range");
    if constexpr (!std::is_trivially_destructible_v<T>) {
      for (std::size_t i = 0; i < count; ++i) (*this)[i].~T();
    }
    ForgetFront(count);
  }
  void DropBack() noexcept {
    back().~T();
    tail_ = Before(tail_);
    if (--size_ == 0) head_ = tail_ = 0;
  }
  void Clear() noexcept { DropFront(size_); }

  /// Element 0 is the oldest. `index` must be below size().
  [[nodiscard]] T& operator[](std::size_t index) noexcept { return *At(index); }
  [[nodiscard]] const T& operator[](std::size_t index) const noexcept { return *At(index); }
  [[nodiscard]] T& front() noexcept { return *At(0); }
  [[nodiscard]] const T& front() const noexcept { return *At(0); }
  [[nodiscard]] T& back() noexcept { return FromBack(0); }
  [[nodiscard]] const T& back() const noexcept { return *At(size_ - 1); }

  /// Element 0 is the newest. `index` must be below size().
  [[nodiscard]] T& FromBack(std::size_t index) noexcept {
    assert(index < size_ && "RingBuffer index out of range");
    if (index >= tail_) [[unlikely]] {
      return slots_[capacity_ + tail_ - 1 - index];
    }
    return slots_[tail_ - 1 - index];
  }

  /// The oldest elements, as far as they are contiguous: all of them unless the ring has wrapped.
  [[nodiscard]] std::span<T> FrontRun() noexcept {
    return {slots_ + head_, std::min(size_, capacity_ - head_)};
  }

  [[nodiscard]] iterator begin() noexcept { return {this, 0}; }
  [[nodiscard]] iterator end() noexcept { return {this, size_}; }
  [[nodiscard]] const_iterator begin() const noexcept { return {this, 0}; }
  [[nodiscard]] const_iterator end() const noexcept { return {this, size_}; }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] bool full() const noexcept { return size_ == capacity_; }

  void swap(RingBuffer& other) noexcept {
    std::swap(slots_, other.slots_);
    std::swap(capacity_, other.capacity_);
    std::swap(head_, other.head_);
    std::swap(tail_, other.tail_);
    std::swap(size_, other.size_);
  }

 private:
  friend struct detail::Lane<T>;

  struct Uncount {
    RingBuffer* ring;
    STILLFRAME_ALWAYS_INLINE ~Uncount() {
      if (ring == nullptr) return;
      --ring->size_;
      --ring->tail_;
    }
  };

  // Removes elements that have been destroyed already.
  void ForgetFront(std::size_t count) noexcept {
    const std::size_t size = size_ - count;
    const std::size_t head = head_ + count;
    size_ = size;
    head_ = head;
    if (size == 0) {
      head_ = tail_ = 0;
    } else if (head >= capacity_) [[unlikely]] {
      head_ = head - capacity_;
    }
  }
  [[nodiscard]] std::size_t Wrap(std::size_t slot) const noexcept {
    return slot >= capacity_ ? slot - capacity_ : slot;
  }
  [[nodiscard]] std::size_t Before(std::size_t slot) const noexcept {
    return (slot == 0 ? capacity_ : slot) - 1;
  }
  [[nodiscard]] T* At(std::size_t index) const noexcept {
    assert(index < size_ && "RingBuffer index out of range");
    return slots_ + Wrap(head_ + index);
  }
  template <class... Args>
  T& Build(std::size_t slot, Args&&... args) {
    return *::new (static_cast<void*>(slots_ + slot))
        T(detail::Construct<T>(std::forward<Args>(args)...));
  }

  // The three counters are kept apart, or GCC pairs them in a vector register, which is slower.
  std::size_t head_ = 0;  // the oldest element's slot
  T* slots_ = nullptr;
  std::size_t tail_ = 0;  // the slot after the newest
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
};

}  // namespace stillframe
