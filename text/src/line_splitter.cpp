#include <stillframe/text/line_splitter.h>
#include <stillframe/text/utf8.h>

#include <algorithm>

#include "newline_kernels.h"

namespace stillframe {
namespace {

// Enough past the limit to see where the code point that crosses it ends.
constexpr std::size_t kLookahead = 4;

constexpr std::size_t kLeastForBatch = 64;

std::size_t FirstPartSize(std::string_view line, std::size_t max_bytes) {
  if (line.size() <= max_bytes) return line.size();
  const std::size_t size = TruncateUtf8(line, max_bytes).size();
  return size != 0 ? size : detail::CodePointSize(line);
}

}  // namespace

LineSplitter::LineSplitter(std::size_t max_bytes) noexcept
    : max_bytes_(std::clamp<std::size_t>(max_bytes, 1, kMaxTextSize - kLookahead)) {}

std::size_t LineSplitter::Next(std::string_view& rest, Batch& batch) {
  if (handed_out_ != 0) {
    // A splitter that has been moved from holds less than it handed out.
    if (handed_out_ >= pending_.size()) {
      pending_.Clear();
    } else {
      pending_.Assign({pending_.data() + handed_out_, pending_.size() - handed_out_});
    }
    handed_out_ = 0;
  }
  if (after_cr_ && !rest.empty()) {
    after_cr_ = false;
    if (rest.front() == '\n') rest.remove_prefix(1);
  }
  if (pending_.size() == 0) {
    if (rest.size() > kLeastForBatch) {
      const std::size_t count = detail::Kernels().take_lines(
          rest, max_bytes_, std::span(batch.lines, std::size(batch.lines)));
      if (count != 0) return count;
    } else if (rest.size() <= max_bytes_ && (rest.empty() || pending_.TryAppendShort<'\n'>(rest))) {
      return 0;
    }
  }
  return NextOne(rest, batch.lines[0]) ? 1 : 0;
}

bool LineSplitter::NextOne(std::string_view& rest, std::string_view& line) {
  // Looking no further than one part keeps the time linear for a very long line.
  const std::size_t window = std::min(rest.size(), max_bytes_ + kLookahead - pending_.size());
  const std::size_t length = detail::Kernels().find_line_end(rest.data(), window);
  const bool ended = length < window;
  const bool in_place = pending_.size() == 0 && (ended || window < rest.size());
  line = rest.substr(0, length);
  if (!in_place) {
    if (length != 0) pending_.Append(line);
    line = {pending_.data(), pending_.size()};
  }

  const std::size_t size = FirstPartSize(line, max_bytes_);
  const bool whole = size == line.size();
  rest.remove_prefix(in_place ? size : length);
  if (whole && !ended) return false;
  if (whole) {
    after_cr_ = rest.front() == '\r';
    rest.remove_prefix(1);
  }
  if (!in_place) handed_out_ = size;
  line = line.substr(0, size);
  return true;
}

}  // namespace stillframe
