// The line between the library and the hooks.
//
// All counting state lives in the hooks, behind this table, and the library finds the table by one
// exported name. The dynamic linker binds that name to a single definition, so a process has one
// set of counters however many copies of the library or the hooks it holds. The two sides may come
// from different compilers, so only plain data crosses. A change of layout needs a new name.
#pragma once

#include <stillframe/alloc_tracker/context.h>
#include <stillframe/alloc_tracker/scopes.h>

namespace stillframe::detail {

struct Runtime {
  bool (*active)();
  void (*record_allocation)(std::size_t bytes, const void* caller);
  void (*record_free)();
  AllocCounts (*counts)(Threads threads);
  void (*credit)(const AllocCounts& counts);
  /// The calling thread's context, which it may change until its next allocation or free.
  AllocContext* (*context)();
};

/// Null in a process without hooks.
const Runtime* FindRuntime() noexcept;

}  // namespace stillframe::detail
