// Runs the registered cases in shuffled repetitions, and prints medians and ratios.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "support/compare.h"

namespace stillframe::bench {
namespace {

struct Contender {
  std::string case_name;
  std::string name;
  std::vector<double> nanoseconds;
  std::string counters;

  [[nodiscard]] bool IsOurs() const { return name.starts_with("stillframe"); }
  [[nodiscard]] double Median() const {
    std::vector<double> sorted = nanoseconds;
    std::sort(sorted.begin(), sorted.end());
    return sorted[sorted.size() / 2];
  }
};

void PrintCase(const std::vector<const Contender*>& contenders) {
  const Contender* best = nullptr;
  for (const Contender* c : contenders) {
    if (!c->IsOurs() && (best == nullptr || c->Median() < best->Median())) best = c;
  }
  fmt::print("\n{}\n", contenders.front()->case_name);
  for (const Contender* c : contenders) {
    fmt::print("  {:<42}{:>12.2f} ns{}", c->name, c->Median(), c->counters);
    if (c->IsOurs() && best != nullptr) {
      fmt::print("   {:.2f}x the speed of {}", best->Median() / c->Median(), best->name);
    }
    fmt::print("\n");
  }
}

class RatioReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Iteration && run.iterations > 0) Record(run);
    }
  }

  void Finalize() override {
    std::vector<std::string> order;
    std::map<std::string, std::vector<const Contender*>> cases;
    for (const auto& [index, contender] : contenders_) {
      if (!cases.contains(contender.case_name)) order.push_back(contender.case_name);
      cases[contender.case_name].push_back(&contender);
    }
    for (const std::string& name : order) PrintCase(cases[name]);
  }

 private:
  void Record(const Run& run) {
    const std::string& name = run.run_name.function_name;
    const std::size_t split = name.find(kNameSeparator);
    Contender& contender = contenders_[run.family_index];
    contender.case_name = name.substr(0, split);
    contender.name = name.substr(split + 1, name.size() - split - 2);
    contender.counters.clear();
    double nanoseconds = run.real_accumulated_time * 1e9 / static_cast<double>(run.iterations);
    for (const auto& [label, counter] : run.counters) {
      if (label == "operations") {
        nanoseconds /= counter.value;
      } else {
        contender.counters += fmt::format("  {}={:.4g}", label, counter.value);
      }
    }
    contender.nanoseconds.push_back(nanoseconds);
  }

  std::map<std::int64_t, Contender> contenders_;  // by order of registration
};

}  // namespace
}  // namespace stillframe::bench

int main(int argc, char** argv) {
  // The defaults come first, so that the same flag on the command line wins.
  std::vector<std::string> defaults = {"--benchmark_repetitions=7", "--benchmark_min_time=0.03",
                                       "--benchmark_enable_random_interleaving=true"};
  std::vector<char*> arguments = {argv[0]};
  for (std::string& flag : defaults) arguments.push_back(flag.data());
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;
  stillframe::bench::RatioReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
}
