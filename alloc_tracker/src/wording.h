#pragma once

#include <cstdint>
#include <string>

namespace stillframe::detail {

/// "1 byte", "2 bytes".
inline std::string Counted(std::uint64_t count, const char* noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace stillframe::detail
