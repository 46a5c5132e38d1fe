// Tells where an unwanted allocation came from. The calling thread must be uncounted.
#pragma once

#include "stacks.h"

namespace stillframe::hooks {

/// Adds an allocation to `witness` and to those around it. Several threads may share them.
void Testify(detail::Witness* witness, std::size_t bytes, const Stack& stack);

void DescribeWitness(const detail::Witness& witness, detail::EmitText emit, void* user);

[[noreturn]] void AbortInGuard(std::size_t bytes, const Stack& stack);

}  // namespace stillframe::hooks
