// Counts heap allocations per scope and per frame. Link stillframe::alloc_hooks to measure.
// The helpers for doctest, GoogleTest and Google Benchmark have headers of their own.
#pragma once

#include <stillframe/alloc_tracker/counters.h>
#include <stillframe/alloc_tracker/frame_tracker.h>
#include <stillframe/alloc_tracker/scopes.h>
