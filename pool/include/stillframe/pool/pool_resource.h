#pragma once

#include <stillframe/config.h>

#include <memory_resource>

namespace stillframe {

/// The pool as a memory resource, for std::pmr containers. It may be used from any thread and is
/// never destroyed. It allocates only if the pool has no idle block of the size asked for.
[[nodiscard]] STILLFRAME_API std::pmr::memory_resource* PoolResource() noexcept;

}  // namespace stillframe
