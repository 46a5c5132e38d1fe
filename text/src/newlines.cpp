#include <stillframe/text/newlines.h>

#include <cstring>

#include "newline_kernels.h"

namespace stillframe {

std::size_t NormalizeNewlines(std::span<char> text) noexcept {
  std::string_view rest(text.data(), text.size());
  std::size_t done = rest.find('\r');
  if (done == std::string_view::npos) return text.size();
  rest.remove_prefix(done);

  // The kernel writes ahead, so pieces go by way of the stack until enough CRs have been dropped.
  char staged[detail::kStageBytes + 1];
  while (!rest.empty() && text.size() - rest.size() - done < detail::kSafeGap) {
    const std::size_t piece = detail::PieceSize(rest, detail::kStageBytes);
    const std::size_t size = detail::Kernels().copy_normalized(staged, rest.data(), piece);
    std::memcpy(text.data() + done, staged, size);
    done += size;
    rest.remove_prefix(piece);
  }
  if (rest.empty()) return done;
  return done + detail::Kernels().copy_normalized(text.data() + done, rest.data(), rest.size());
}

}  // namespace stillframe
