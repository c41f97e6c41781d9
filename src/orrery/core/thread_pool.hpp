// Threads for work that would block a scheduler. See offload.hpp.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <thread>
#include <vector>

#include "orrery/core/list.hpp"

namespace orrery {
namespace detail {

class pool_work : public list_link<pool_work> {
 public:
  // On a worker. The worker counts as free again before finish_work(), which may lead to more work.
  virtual void do_work() noexcept = 0;
  virtual void finish_work() noexcept = 0;

 protected:
  pool_work() = default;
  pool_work(pool_work&& /*not_yet_queued*/) noexcept {}
  ~pool_work() = default;
};

}  // namespace detail

// Starts a thread whenever work finds none free, up to a limit. After that, work waits in order.
class thread_pool {
 public:
  explicit thread_pool(std::size_t most_threads);
  thread_pool(const thread_pool&) = delete;
  thread_pool& operator=(const thread_pool&) = delete;

  // Waits for the work that it has been given.
  ~thread_pool();

  // The one that offload uses unless it is given another.
  static thread_pool& shared();

  // For offload. withdraw() returns false if a worker has taken the work already.
  void submit(detail::pool_work& work);
  bool withdraw(detail::pool_work& work) noexcept;

 private:
  void serve() noexcept;

  std::mutex mutex_;
  std::condition_variable has_work_;
  detail::list<detail::pool_work> queue_;
  std::vector<std::thread> threads_;
  std::size_t most_threads_;
  std::size_t unfinished_ = 0;  // queued or running
  bool is_closing_ = false;
};

}  // namespace orrery
