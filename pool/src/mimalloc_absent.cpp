#include "backend.h"

namespace stillframe::detail {

Mimalloc LoadMimalloc() noexcept { return {}; }

}  // namespace stillframe::detail
