// Text in any chunks gives the lines that it gives whole.
#include <stillframe/text/line_splitter.h>

#include "input.h"
#include "text/plain_text.h"

FUZZ_TARGET() {
  const auto max_bytes = input.ConsumeIntegralInRange<std::size_t>(1, 255);
  stillframe::LineSplitter splitter(max_bytes);
  std::vector<std::string> lines;
  const auto keep = [&](std::string_view line) { lines.emplace_back(line); };
  std::string text;
  while (input.remaining_bytes() > 0) {
    const std::vector<char> chunk = input.ConsumeBytes<char>(input.ConsumeIntegral<std::uint8_t>());
    text.append(chunk.begin(), chunk.end());
    splitter.Feed(chunk, keep);
  }
  splitter.Finish(keep);
  FUZZ_CHECK(lines == stillframe::test::LinesOf(text, max_bytes));
}
