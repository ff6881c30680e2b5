#pragma once

#include <cstddef>
#include <functional>

namespace modellint {

// How many threads may work at once in the whole process; 0 is one for each usable core, which is the default.
void SetJobs(int jobs);

// Calls `task` with 0 to `count` - 1, on as many threads as are free; 0 runs on the caller's. Calls may nest: an inner
// loop takes up the threads that an outer one no longer needs. An exception of a task is thrown again on the caller's
// thread.
void ParallelFor(size_t count, const std::function<void(size_t)>& task);
// The same for work that is too small to hand out one by one: `task` gets runs of `run_length`, and last the rest.
void ParallelForRuns(size_t count, size_t run_length, const std::function<void(size_t begin, size_t end)>& task);
// Runs both, and side by side if `is_worth_a_thread` and one is free.
void RunBoth(bool is_worth_a_thread, const std::function<void()>& first, const std::function<void()>& second);

}  // namespace modellint
