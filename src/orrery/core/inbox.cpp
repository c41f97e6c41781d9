#include "orrery/core/inbox.hpp"

#include <utility>

#include "orrery/core/reactor.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::detail {

bool inbox::put(task_record& task, trace::object_id scheduler_id) noexcept {
  const std::scoped_lock lock(mutex_);
  if (is_shut()) return false;
  if (trace::is_on()) {
    trace::note_handover();
    trace::record(trace::task_sent{task.id(), scheduler_id, trace::site_of(task.started_at())});
  }
  mail_.tasks.push_back(task);
  announce();
  return true;
}

void inbox::put(job& work) noexcept {
  const std::scoped_lock lock(mutex_);
  mail_.jobs.push_back(work);
  announce();
}

void inbox::ask_for_shutdown() noexcept {
  const std::scoped_lock lock(mutex_);
  is_shut_ = true;
  mail_.asks_for_shutdown = true;
  announce();
}

void inbox::nudge() noexcept {
  const std::scoped_lock lock(mutex_);
  announce();
}

void inbox::add_keeper() noexcept {
  const std::scoped_lock lock(mutex_);
  ++keepers_;
}

void inbox::remove_keeper() noexcept {
  const std::scoped_lock lock(mutex_);
  if (--keepers_ == 0) announce();
}

void inbox::announce() noexcept {
  has_mail_.store(true, std::memory_order_relaxed);
  if (reactor* sleeper = std::exchange(sleeping_in_, nullptr)) sleeper->interrupt();
}

void inbox::take(mail& into) noexcept {
  const std::scoped_lock lock(mutex_);
  if (trace::is_on()) trace::note_handover();
  into.tasks.splice(mail_.tasks);
  into.jobs.splice(mail_.jobs);
  into.asks_for_shutdown = std::exchange(mail_.asks_for_shutdown, false);
  has_mail_.store(false, std::memory_order_relaxed);
}

void inbox::take_jobs(list<job>& into) noexcept {
  const std::scoped_lock lock(mutex_);
  if (trace::is_on()) trace::note_handover();
  into.splice(mail_.jobs);
}

bool inbox::withdraw(job& work) noexcept {
  const std::scoped_lock lock(mutex_);
  if (!work.is_linked()) return false;
  if (trace::is_on()) trace::note_handover();
  work.unlink();
  return true;
}

bool inbox::expects_mail(bool keepers_count) noexcept {
  const std::scoped_lock lock(mutex_);
  return has_mail() || (keepers_count && keepers_ > 0);
}

void inbox::sleep(reactor& where, time_point deadline, bool for_jobs_only) {
  std::unique_lock lock(mutex_);
  const bool has_news = for_jobs_only ? !mail_.jobs.empty() : has_mail();
  if (!has_news) sleeping_in_ = &where;
  lock.unlock();
  if (has_news) {
    where.poll();
    return;
  }
  where.wait_until(deadline);
  lock.lock();
  sleeping_in_ = nullptr;
}

}  // namespace orrery::detail
