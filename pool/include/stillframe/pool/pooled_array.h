// The owning handle to a rented array. It is the only way to give one back, so none is returned
// twice.
#pragma once

#include <stillframe/config.h>
#include <stillframe/pool/fast_slots.h>

#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>

namespace stillframe {

template <class T>
class ArrayPool;

namespace detail {

inline constexpr std::size_t kMaxArrayCapacity = 65536;

constexpr std::size_t ArrayCapacity(std::size_t size) noexcept {
  if (size == 0 || size > kMaxArrayCapacity) return size;
  return size < kMinArrayCapacity ? kMinArrayCapacity : std::bit_ceil(size);
}

}  // namespace detail

/// An array from ArrayPool<T>. It goes back to the pool when it is destroyed or reset, on any
/// thread. No member allocates. Converts to std::span.
template <class T>
class PooledArray {
 public:
  using value_type = T;
  using size_type = std::size_t;
  using iterator = T*;
  using const_iterator = const T*;

  constexpr PooledArray() noexcept = default;
  STILLFRAME_ALWAYS_INLINE PooledArray(PooledArray&& other) noexcept
      : data_(other.data_), size_and_class_(other.size_and_class_) {
    other.Forget();
  }
  STILLFRAME_ALWAYS_INLINE PooledArray& operator=(PooledArray&& other) noexcept {
    T* const data = other.data_;
    const std::uint64_t size_and_class = other.size_and_class_;
    other.Forget();
    GiveBack(data_, size_and_class_);
    data_ = data;
    size_and_class_ = size_and_class;
    return *this;
  }
  STILLFRAME_ALWAYS_INLINE ~PooledArray() { GiveBack(data_, size_and_class_); }

  /// Returns the array to the pool now, and leaves this one empty.
  STILLFRAME_ALWAYS_INLINE void reset() noexcept {
    GiveBack(data_, size_and_class_);
    Forget();
  }

  /// The number of elements that was asked for. Only these may be touched.
  [[nodiscard]] STILLFRAME_ALWAYS_INLINE std::size_t size() const noexcept {
    return static_cast<std::size_t>(size_and_class_ >> kClassBits);
  }
  /// The pool size that the array belongs to. Rent this many to use them all.
  [[nodiscard]] std::size_t capacity() const noexcept { return detail::ArrayCapacity(size()); }
  [[nodiscard]] bool empty() const noexcept { return data_ == nullptr; }

  [[nodiscard]] STILLFRAME_ALWAYS_INLINE T* data() noexcept { return data_; }
  [[nodiscard]] STILLFRAME_ALWAYS_INLINE const T* data() const noexcept { return data_; }
  [[nodiscard]] T* begin() noexcept { return data_; }
  [[nodiscard]] const T* begin() const noexcept { return data_; }
  [[nodiscard]] T* end() noexcept { return data_ + size(); }
  [[nodiscard]] const T* end() const noexcept { return data_ + size(); }
  [[nodiscard]] std::span<T> Span() noexcept { return {data_, size()}; }
  [[nodiscard]] std::span<const T> Span() const noexcept { return {data_, size()}; }

  STILLFRAME_ALWAYS_INLINE T& operator[](std::size_t index) noexcept {
    assert(index < size() && "index out of range");
    return data_[index];
  }
  STILLFRAME_ALWAYS_INLINE const T& operator[](std::size_t index) const noexcept {
    assert(index < size() && "index out of range");
    return data_[index];
  }

 private:
  friend class ArrayPool<T>;

  static constexpr int kClassBits = 8;

  STILLFRAME_ALWAYS_INLINE PooledArray(void* block, std::size_t size,
                                       std::size_t size_class) noexcept
      : data_(static_cast<T*>(block)),
        size_and_class_(std::uint64_t{size} << kClassBits | size_class) {}

  STILLFRAME_ALWAYS_INLINE void Forget() noexcept {
    data_ = nullptr;
    size_and_class_ = 0;
  }

  STILLFRAME_ALWAYS_INLINE static void GiveBack(T* data, std::uint64_t size_and_class) noexcept {
    if (data != nullptr &&
        !detail::ThreadSlots()[static_cast<std::uint8_t>(size_and_class)].TryPush(data)) {
      GiveBackSlow(data, size_and_class);
    }
  }

  STILLFRAME_NOINLINE static void GiveBackSlow(T* data, std::uint64_t size_and_class) noexcept {
    const auto size_class = static_cast<std::uint8_t>(size_and_class);
    if (size_class != detail::kOversizeClass) return detail::ReturnSlow(data, size_class);
    const auto size = static_cast<std::size_t>(size_and_class >> kClassBits);
    detail::ReturnOversize(data, detail::ArrayCapacity(size) * sizeof(T), alignof(T));
  }

  T* data_ = nullptr;
  std::uint64_t size_and_class_ = 0;  // one word, so that a handle is two
};

}  // namespace stillframe
