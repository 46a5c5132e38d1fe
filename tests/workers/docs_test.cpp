// The code in docs/workers.md.
#include <stillframe/alloc_tracker/doctest.h>
#include <stillframe/workers.h>

#include <string>
#include <vector>

namespace stillframe {
namespace {

struct Row {
  std::string text;
  std::size_t width = 0;
  bool dirty = false;
};

bool Layout(Row& row) {
  row.width = row.text.size() * 8;
  return !row.text.empty();
}

TEST_CASE("docs: a pass, and what failed in it") {
  std::vector<Row> rows(30, {std::string(200, 'a')});
  rows[7].text.clear();

  WorkerPool workers;
  const auto cost = [](const Row& row) { return row.text.size(); };
  const PassReport report = workers.ForEach(rows, cost, [](Row& row) { return Layout(row); });
  for (const ItemFailure& failure : report.failures) rows[failure.index].dirty = true;

  CHECK(rows[29].width == 1600);
  CHECK(rows[7].dirty);
  CHECK(report.failures.size() == 1);
}

TEST_CASE("docs: scratch for each thread") {
  std::vector<Row> rows(30, {std::string(200, 'a')});
  const auto cost = [](const Row& row) { return row.text.size(); };

  WorkerPool workers({.threads = 3});
  WorkerLocal<std::vector<char32_t>> scratch(workers);
  workers.OnEachThread([&] { scratch.Get().reserve(4096); });

  const auto measure = [&](Row& row) {
    std::vector<char32_t>& letters = scratch.Get();
    letters.assign(row.text.begin(), row.text.end());
    row.width = letters.size() * 8;
  };
  CHECK_NO_ALLOC(workers.ForEach(rows, cost, measure));

  CHECK(rows[29].width == 1600);
}

}  // namespace
}  // namespace stillframe
