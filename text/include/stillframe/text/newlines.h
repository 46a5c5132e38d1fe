#pragma once

#include <stillframe/config.h>

#include <cstddef>
#include <span>

namespace stillframe {

/// Turns CRLF and lone CR into LF, in place, and returns the new length. The bytes after it are
/// unspecified. Never allocates.
[[nodiscard]] STILLFRAME_API std::size_t NormalizeNewlines(std::span<char> text) noexcept;

}  // namespace stillframe
