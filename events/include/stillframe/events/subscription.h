// Owns one listener of an EventBus. The bus only links to it, so either may be destroyed first.
#pragma once

#include <stillframe/events/detail/listeners.h>

#include <utility>

namespace stillframe {

template <class... Events>
class EventBus;

/// The listener hears events until this is destroyed, assigned to or unsubscribed. Do that on the
/// thread that dispatches, inside any listener if need be. Never allocates.
class [[nodiscard]] Subscription {
 public:
  Subscription() = default;
  Subscription(Subscription&& other) noexcept
      : listener_(std::exchange(other.listener_, nullptr)) {}
  Subscription& operator=(Subscription&& other) noexcept {
    Subscription replaced(std::move(other));
    std::swap(listener_, replaced.listener_);
    return *this;
  }
  ~Subscription() { Unsubscribe(); }

  /// The listener is not called again, not even for the event being dispatched.
  void Unsubscribe() noexcept {
    if (listener_ != nullptr) detail::Unsubscribe(*std::exchange(listener_, nullptr));
  }

  /// Whether there is a listener, and its bus still exists.
  [[nodiscard]] bool IsActive() const noexcept {
    return listener_ != nullptr && listener_->list != nullptr;
  }

 private:
  template <class... Events>
  friend class EventBus;

  explicit Subscription(detail::Listener& listener) noexcept : listener_(&listener) {}

  detail::Listener* listener_ = nullptr;
};

}  // namespace stillframe
