#pragma once

namespace stillframe::test {

/// Makes `value` look used, so that the optimizer can't remove the allocation behind it.
template <class T>
void Keep(const T& value) {
  asm volatile("" : : "g"(&value) : "memory");
}

}  // namespace stillframe::test
