// What the tests of the text module share.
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

#include "plain_text.h"

namespace stillframe::test {

inline std::string RandomText(std::mt19937& random, std::size_t size, std::string_view alphabet) {
  std::string text(size, ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

}  // namespace stillframe::test
