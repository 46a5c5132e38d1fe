#include "support.h"

namespace stillframe::test {

PassReport ForEachWithoutExceptions(WorkerPool& workers, const std::vector<std::size_t>& items,
                                    bool (*each)(std::size_t)) {
  WorkerLocal<int> calls(workers);
  workers.OnEachThread([&] { calls.Get() = 0; });
  return workers.ForEach(items, kHeavy, each);
}

}  // namespace stillframe::test
