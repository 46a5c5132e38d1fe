// The plain versions that the text module is compared with.
#pragma once

#include <doctest/doctest.h>
#include <stillframe/alloc_tracker.h>
#include <stillframe/alloc_tracker/doctest.h>
#include <stillframe/pool.h>
#include <stillframe/text.h>

#include <ostream>
#include <random>
#include <string>
#include <string_view>

namespace stillframe::test {

inline std::string Normalized(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\n' || i == 0 || text[i - 1] != '\r')
      result += text[i] == '\r' ? '\n' : text[i];
  }
  return result;
}

inline std::string RandomText(std::mt19937& random, std::size_t size, std::string_view alphabet) {
  std::string text(size, ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

}  // namespace stillframe::test
