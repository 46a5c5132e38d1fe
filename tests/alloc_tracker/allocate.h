#pragma once

#include <cstddef>
#include <new>

#include "support/keep.h"

namespace stillframe::test {

/// One allocation and one free, which the optimizer can't remove.
inline void Allocate(std::size_t bytes) {
  void* block = ::operator new(bytes);
  Keep(block);
  ::operator delete(block);
}

}  // namespace stillframe::test
