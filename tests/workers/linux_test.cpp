// The workers as the operating system sees them.
#include <doctest/doctest.h>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>

#include "cgroup_quota.h"
#include "support.h"
#include "support/sanitizers.h"

namespace stillframe::test {
namespace {

namespace fs = std::filesystem;

/// The state of each worker thread in the process, by name: 'S' is asleep.
std::map<std::string, char> WorkerStates() {
  std::map<std::string, char> states;
  for (const fs::directory_entry& task : fs::directory_iterator("/proc/self/task")) {
    std::string id, name;
    char state = 0;
    std::ifstream(task.path() / "stat") >> id >> name >> state;
    if (name.starts_with("(stillframe-")) states[name] = state;
  }
  return states;
}

TEST_CASE("threads start on first use, have names, sleep when idle and end with the pool") {
  WaitUntil([] { return WorkerStates().empty(); });
  {
    WorkerPool workers(Eager(2));
    workers.ForEach(Indices(2), kHeavy, [](std::size_t) {});
    workers.Trim();
    CHECK(WorkerStates().empty());
    std::array<clockid_t, 3> clocks = {};
    OneItemEach(workers, Indices(3),
                [&](std::size_t i) { pthread_getcpuclockid(pthread_self(), &clocks[i]); });
    CHECK(WorkerStates().size() == 2);
    const std::map<std::string, char> asleep = {{"(stillframe-1)", 'S'}, {"(stillframe-2)", 'S'}};
    const auto cpu_time = [&] {
      timespec one = {};
      timespec two = {};
      clock_gettime(clocks[1], &one);
      clock_gettime(clocks[2], &two);
      return one.tv_nsec + two.tv_nsec;
    };
    // Threads that spin or poll never get through such a stretch without using any CPU.
    WaitUntil([&] {
      const long before = cpu_time();
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      return cpu_time() == before && WorkerStates() == asleep;
    });
  }
  WaitUntil([] { return WorkerStates().empty(); });
}

// TSan holds a signal back from a thread that is asleep in a system call.
TEST_CASE("a pass doesn't wait for a worker that can't wake" * doctest::skip(kSanitized)) {
  static std::atomic<int> held;
  static std::atomic<bool> released;
  held = 0;
  released = false;
  WorkerPool workers(Eager(2));
  const std::vector<std::size_t> items = Indices(3);
  std::array<pthread_t, 3> threads = {};
  OneItemEach(workers, items, [&](std::size_t i) { threads[i] = pthread_self(); });
  const auto previous = std::signal(SIGUSR1, [](int) {
    ++held;
    while (!released) usleep(100);
  });
  pthread_kill(threads[1], SIGUSR1);
  pthread_kill(threads[2], SIGUSR1);
  WaitUntil([] { return held == 2; });
  for (int pass = 0; pass < 10; ++pass) {
    const PassReport report = workers.ForEach(items, kHeavy, [](std::size_t) {});
    CHECK(report.parallel);
    CHECK(report.threads_used == 1);
  }
  released = true;
  CHECK(OneItemEach(workers, items, [](std::size_t) {}).threads_used == 3);
  std::signal(SIGUSR1, previous);
}

TEST_CASE("a thread that the system refuses makes passes serial, until a warm-up gets it") {
  pthread_attr_t usual;
  pthread_attr_t impossible;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, std::size_t{1} << 60);
  REQUIRE(pthread_setattr_default_np(&impossible) == 0);
  WorkerPool workers(Eager(2));
  int ran = 0;
  const PassReport report = workers.ForEach(Indices(5), kHeavy, [&](std::size_t) { ++ran; });
  const PassReport warm_up = workers.OnEachThread([&] { ++ran; });
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&usual);
  pthread_attr_destroy(&impossible);

  CHECK(ran == 6);
  CHECK_FALSE(report.parallel);
  CHECK(report.reason == PassReason::kThreadStartFailed);
  CHECK(warm_up.reason == PassReason::kThreadStartFailed);
  CHECK(workers.OnEachThread([] {}).threads_used == 3);
  CHECK(OneItemEach(workers, Indices(3), [](std::size_t) {}).parallel);
}

template <class Child>
int StatusOfChild(Child child) {
  const pid_t pid = fork();
  if (pid == 0) _exit(child() ? 0 : 1);
  int status = -1;
  waitpid(pid, &status, 0);
  return status;
}

TEST_CASE("a forked child runs serially, and can trim and end the pool") {
  std::optional<WorkerPool> workers(std::in_place, Eager(2));
  const std::vector<std::size_t> items = Indices(3);
  const auto child = [&](bool may_trim) {
    int ran = 0;
    const bool right = workers->ForEach(items, kHeavy, [&](std::size_t) { ++ran; }).reason ==
                           PassReason::kForked &&
                       workers->OnEachThread([&] { ++ran; }).reason == PassReason::kForked &&
                       ran == 4 && workers->Trim() == may_trim;
    const WorkerLocal<int> scratch(*workers);
    workers.reset();
    return right;
  };
  OneItemEach(*workers, items, [](std::size_t) {});
  CHECK(StatusOfChild([&] { return child(true); }) == 0);

  std::atomic<int> running = 0;
  std::atomic<bool> forked = false;
  std::thread other([&] {
    OneItemEach(*workers, items, [&](std::size_t) {
      ++running;
      while (!forked) const WorkerLocal<int> takes_the_lock(*workers);
    });
  });
  WaitUntil([&] { return running == 3; });
  for (int i = 0; i < 5; ++i) CHECK(StatusOfChild([&] { return child(false); }) == 0);
  forked = true;
  other.join();
  CHECK(OneItemEach(*workers, items, [](std::size_t) {}).parallel);
}

TEST_CASE("the default thread count follows the affinity mask") {
  CHECK(WorkerPool().ThreadCount() == UsableCores() - 1);
  std::thread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    CHECK(sched_setaffinity(0, sizeof(one), &one) == 0);
    CHECK(UsableCores() == 1);
    CHECK(WorkerPool().ThreadCount() == 0);
  }).join();
}

std::uint64_t QuotaOf(const std::map<std::string, std::string>& files) {
  std::string root = fs::temp_directory_path() / "stillframe-XXXXXX";
  REQUIRE(mkdtemp(root.data()) != nullptr);
  for (const auto& [path, text] : files) {
    fs::create_directories(fs::path(root + path).parent_path());
    std::ofstream(root + path) << text << '\n';
  }
  const std::uint64_t quota = detail::cgroup::CpuQuota(root);
  fs::remove_all(root);
  return quota;
}

TEST_CASE("a version 2 quota is the lowest on the way to the root, rounded up") {
  std::map<std::string, std::string> files = {
      {"/proc/self/mountinfo", "30 25 0:26 / /sys/my\\040groups rw shared:4 - cgroup2 cgroup2 rw"},
      {"/proc/self/cgroup", "0::/pod/a:b"},
      {"/sys/my groups/pod/a:b/cpu.max", "max 100000"}};
  CHECK(QuotaOf(files) == detail::cgroup::kNoQuota);
  files["/sys/my groups/cpu.max"] = "800000 100000";
  CHECK(QuotaOf(files) == 8);
  files["/sys/my groups/pod/cpu.max"] = "250000 100000";
  CHECK(QuotaOf(files) == 3);
  files["/sys/my groups/pod/a:b/cpu.max"] = "1000 100000";
  CHECK(QuotaOf(files) == 1);
}

TEST_CASE("a version 1 quota is found where a container has mounted its own group") {
  std::map<std::string, std::string> files = {
      {"/proc/self/mountinfo",
       "40 30 0:30 /docker/1f /sys/cpuset ro - cgroup cgroup rw,cpuset\n"
       "41 30 0:31 /docker/1f /sys/cpu ro - cgroup cgroup rw,cpu,cpuacct"},
      {"/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n0::/"},
      {"/sys/cpu/cpu.cfs_quota_us", "-1"},
      {"/sys/cpu/cpu.cfs_period_us", "100000"}};
  CHECK(QuotaOf(files) == detail::cgroup::kNoQuota);
  files["/sys/cpu/cpu.cfs_quota_us"] = "200000";
  CHECK(QuotaOf(files) == 2);
  files["/proc/self/cgroup"] = "4:cpu,cpuacct:/docker/1f0";
  CHECK(QuotaOf(files) == detail::cgroup::kNoQuota);
  CHECK(QuotaOf({}) == detail::cgroup::kNoQuota);
}

}  // namespace
}  // namespace stillframe::test
