#include "orrery/core/thread_pool.hpp"

#include <algorithm>

#include "orrery/core/errors.hpp"
#include "orrery/trace/record.hpp"

namespace orrery {

thread_pool::thread_pool(std::size_t most_threads) : most_threads_(most_threads) {
  if (most_threads == 0) throw usage_error("a thread_pool needs at least one thread.");
}

thread_pool::~thread_pool() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  has_work_.notify_all();
  for (std::thread& worker : threads_) worker.join();
}

thread_pool& thread_pool::shared() {
  // Offloaded work mostly blocks rather than computes, so there are more threads than cores. The
  // pool is never destroyed: a call to exit() must not wait for a worker, which may be the caller.
  static auto* const pool = new thread_pool(std::max(64U, std::thread::hardware_concurrency()));
  return *pool;
}

void thread_pool::submit(detail::pool_work& work) {
  {
    const std::scoped_lock lock(mutex_);
    if (unfinished_ >= threads_.size() && threads_.size() < most_threads_) {
      threads_.emplace_back([this] { serve(); });
    }
    ++unfinished_;
    queue_.push_back(work);
  }
  has_work_.notify_one();
}

bool thread_pool::withdraw(detail::pool_work& work) noexcept {
  const std::scoped_lock lock(mutex_);
  if (!work.is_linked()) return false;
  work.unlink();
  --unfinished_;
  return true;
}

void thread_pool::serve() noexcept {
  trace::set_thread_role(trace::thread_role::pool_worker);
  for (;;) {
    std::unique_lock lock(mutex_);
    has_work_.wait(lock, [this] { return !queue_.empty() || is_closing_; });
    if (queue_.empty()) return;
    detail::pool_work& work = queue_.pop_front();
    lock.unlock();
    work.do_work();
    lock.lock();
    --unfinished_;
    lock.unlock();
    work.finish_work();
  }
}

}  // namespace orrery
