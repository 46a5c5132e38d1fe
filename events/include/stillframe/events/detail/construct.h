// Builds an object from a constructor's arguments or an aggregate's members.
#pragma once

#include <type_traits>
#include <utility>

namespace stillframe::detail {

/// The result initializes its destination directly, so nothing is moved. Clang 14 can't initialize
/// an aggregate from parentheses.
template <class T, class... Args>
T Construct(Args&&... args) {
  if constexpr (std::is_constructible_v<T, Args...>) {
    return T(std::forward<Args>(args)...);
  } else {
    return T{std::forward<Args>(args)...};
  }
}

}  // namespace stillframe::detail
