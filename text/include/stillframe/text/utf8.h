#pragma once

#include <bit>
#include <cstddef>
#include <string_view>

namespace stillframe {
namespace detail {

constexpr bool IsContinuation(char byte) noexcept { return (byte & 0xC0) == 0x80; }

/// The length of the code point that `text` starts with, as far as it is there. An invalid byte
/// counts as one of its own. Requires that `text` is not empty.
constexpr std::size_t CodePointSize(std::string_view text) noexcept {
  const auto claimed =
      static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(text[0])));
  std::size_t size = 1;
  while (claimed <= 4 && size < claimed && size < text.size() && IsContinuation(text[size])) ++size;
  return size;
}

}  // namespace detail

/// The longest prefix of at most `max_bytes` that does not end inside a code point. A character
/// made of several code points, such as a flag, may still be cut.
[[nodiscard]] constexpr std::string_view TruncateUtf8(std::string_view text,
                                                      std::size_t max_bytes) noexcept {
  if (text.size() <= max_bytes) return text;
  std::size_t lead = max_bytes;
  while (lead > 0 && max_bytes - lead < 3 && detail::IsContinuation(text[lead])) --lead;
  const bool inside = lead + detail::CodePointSize(text.substr(lead)) > max_bytes;
  return text.substr(0, inside ? lead : max_bytes);
}

}  // namespace stillframe
