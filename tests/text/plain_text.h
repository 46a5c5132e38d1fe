// The plain versions that the text module is compared with, by the tests and by the fuzzers.
#pragma once

#include <stillframe/text/utf8.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace stillframe::test {

inline std::string Normalized(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\n' || i == 0 || text[i - 1] != '\r')
      result += text[i] == '\r' ? '\n' : text[i];
  }
  return result;
}

inline std::vector<std::string> LinesOf(std::string_view text, std::size_t max_bytes) {
  std::vector<std::string> lines;
  const std::string normal = Normalized(text);
  for (std::string_view rest = normal; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    std::size_t size = 0;
    for (std::size_t limit = max_bytes; size == 0 && !line.empty(); ++limit) {
      size = TruncateUtf8(line, limit).size();
    }
    lines.emplace_back(line.substr(0, size));
    rest.remove_prefix(std::min(rest.size(), size + (size == line.size() ? 1 : 0)));
  }
  return lines;
}

}  // namespace stillframe::test
