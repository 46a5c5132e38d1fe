// What the replacements for operator new and delete stand on.
#pragma once

#include <cstddef>

namespace stillframe::hooks {

/// Allocates and counts. `alignment` is 0 for the default. Returns null on failure.
void* AllocateForNew(std::size_t bytes, std::size_t alignment, const void* caller) noexcept;
void FreeForDelete(void* block, bool aligned) noexcept;

/// Does nothing. A call makes the linker take the operators out of the archive.
void LinkOperators();

}  // namespace stillframe::hooks
