// Replaces every form of operator new and delete, because other allocators have forms that never
// call malloc.
//
// As in the standard library, the symbols are weak and every form ends in one of two pairs. A
// program that replaces just those keeps its own for all of them.
#include "sanitizer.h"

#ifndef STILLFRAME_SANITIZED_HOOKS

#include <stillframe/config.h>

#include <new>

#include "interpose.h"

namespace stillframe::hooks {
namespace {

STILLFRAME_ALWAYS_INLINE void* New(std::size_t bytes, std::size_t alignment, const void* caller) {
  for (;;) {
    if (void* block = AllocateForNew(bytes, alignment, caller)) [[likely]] {
      return block;
    }
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) throw std::bad_alloc();
    handler();
  }
}

template <class Allocate>
void* NullOnFailure(Allocate allocate) noexcept {
  try {
    return allocate();
  } catch (...) {
    return nullptr;
  }
}

}  // namespace

void LinkOperators() {}

}  // namespace stillframe::hooks

#define HOOK [[gnu::weak, gnu::visibility("default")]]

using std::align_val_t;
using std::nothrow_t;
using std::size_t;
using namespace stillframe::hooks;

HOOK void* operator new(size_t n) { return New(n, 0, __builtin_return_address(0)); }
HOOK void* operator new(size_t n, align_val_t a) {
  return New(n, static_cast<size_t>(a), __builtin_return_address(0));
}
HOOK void operator delete(void* p) noexcept { FreeForDelete(p, false); }
HOOK void operator delete(void* p, align_val_t) noexcept { FreeForDelete(p, true); }

HOOK void* operator new[](size_t n) { return operator new(n); }
HOOK void* operator new[](size_t n, align_val_t a) { return operator new(n, a); }
HOOK void* operator new(size_t n, const nothrow_t&) noexcept {
  return NullOnFailure([&] { return operator new(n); });
}
HOOK void* operator new[](size_t n, const nothrow_t&) noexcept {
  return NullOnFailure([&] { return operator new[](n); });
}
HOOK void* operator new(size_t n, align_val_t a, const nothrow_t&) noexcept {
  return NullOnFailure([&] { return operator new(n, a); });
}
HOOK void* operator new[](size_t n, align_val_t a, const nothrow_t&) noexcept {
  return NullOnFailure([&] { return operator new[](n, a); });
}

HOOK void operator delete(void* p, size_t) noexcept { operator delete(p); }
HOOK void operator delete(void* p, const nothrow_t&) noexcept { operator delete(p); }
HOOK void operator delete(void* p, size_t, align_val_t a) noexcept { operator delete(p, a); }
HOOK void operator delete(void* p, align_val_t a, const nothrow_t&) noexcept {
  operator delete(p, a);
}
HOOK void operator delete[](void* p) noexcept { operator delete(p); }
HOOK void operator delete[](void* p, size_t) noexcept { operator delete[](p); }
HOOK void operator delete[](void* p, const nothrow_t&) noexcept { operator delete[](p); }
HOOK void operator delete[](void* p, align_val_t a) noexcept { operator delete(p, a); }
HOOK void operator delete[](void* p, size_t, align_val_t a) noexcept { operator delete[](p, a); }
HOOK void operator delete[](void* p, align_val_t a, const nothrow_t&) noexcept {
  operator delete[](p, a);
}

#endif
