#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "base/platform.h"

namespace modellint {
namespace {

// How many more threads may start.
std::atomic<int>& SpareThreads() {
  static std::atomic<int> spare = UsableCores() - 1;
  return spare;
}

bool TakeSpareThread() {
  int spare = SpareThreads().load();
  while (spare > 0) {
    if (SpareThreads().compare_exchange_weak(spare, spare - 1)) return true;
  }
  return false;
}

class ParallelLoop {
 public:
  ParallelLoop(size_t count, const std::function<void(size_t)>& task) : count_(count), task_(task) {}

  void Run() {
    for (size_t i = next_++; i < count_; i = next_++) {
      // Asked before each task, as another loop may have given a thread back.
      while (i + 1 + workers_.size() < count_ && TakeSpareThread() && StartWorker()) {
      }
      RunTask(i);
    }
    if (!workers_.empty()) {
      ++SpareThreads();  // This thread only waits now.
      for (std::thread& worker : workers_) worker.join();
      --SpareThreads();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  bool StartWorker() {
    try {
      workers_.emplace_back([this] {
        for (size_t i = next_++; i < count_; i = next_++) RunTask(i);
        ++SpareThreads();
      });
      return true;
    } catch (const std::exception&) {
      return false;  // The system has no thread to give, so the spare one is not put back.
    }
  }

  void RunTask(size_t index) {
    try {
      task_(index);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      next_ = count_;
    }
  }

  size_t count_;
  const std::function<void(size_t)>& task_;
  std::atomic<size_t> next_ = 0;
  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace

void SetJobs(int jobs) { SpareThreads() = (jobs > 0 ? jobs : UsableCores()) - 1; }

void ParallelFor(size_t count, const std::function<void(size_t)>& task) { ParallelLoop(count, task).Run(); }

void ParallelForRuns(size_t count, size_t run_length, const std::function<void(size_t, size_t)>& task) {
  ParallelFor((count + run_length - 1) / run_length,
              [&](size_t run) { task(run * run_length, std::min(count, (run + 1) * run_length)); });
}

void RunBoth(bool is_worth_a_thread, const std::function<void()>& first, const std::function<void()>& second) {
  if (is_worth_a_thread) return ParallelFor(2, [&](size_t task) { (task == 0 ? first : second)(); });
  first();
  second();
}

}  // namespace modellint
