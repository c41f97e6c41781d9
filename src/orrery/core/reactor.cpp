#include "orrery/core/reactor.hpp"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <span>

#include "orrery/trace/record.hpp"

namespace orrery::detail {
namespace {

// An event is tagged with its descriptor's number, or with one of these.
constexpr int doorbell_tag = -1;
constexpr int alarm_tag = -2;
constexpr int service_tag = -3;

constexpr std::uint32_t every_edge = EPOLLIN | EPOLLOUT | EPOLLPRI | EPOLLRDHUP | EPOLLET;

// Few, so that a socket is still in the cache when its task answers on it. With 5,000 busy
// connections, 32 at a time takes a quarter longer.
constexpr int most_events_in_a_poll = 12;

}  // namespace

// Sleeping

void reactor::wait_until(time_point deadline) {
  if (!epoll_) {
    std::unique_lock lock(mutex_);
    interrupted_.wait_until(lock, deadline,
                            [this] { return std::exchange(is_interrupted_, false); });
    return;
  }
  bool may_sleep = !poll_services();
  if (!may_sleep && waits_ == 0) return;
  if (may_sleep) {
    set_alarm(deadline);
    may_sleep = std::none_of(services_.begin(), services_.end(), [this](const auto& each) {
      return each.second->sleep_until_readable(epoll_.get());
    });
  }
  take_events(may_sleep);
  poll_services();
}

// An alarm that is set for earlier is left alone. Most deadlines are timeouts that never fire, and
// waking once for nothing is cheaper than a system call for each.
void reactor::set_alarm(time_point deadline) {
  if (deadline >= alarm_time_) return;
  alarm_time_ = deadline;
  const duration reading = std::max(deadline.time_since_epoch(), duration(1));  // 0 would clear it
  const auto seconds = std::chrono::floor<std::chrono::seconds>(reading);
  const itimerspec once{{}, {seconds.count(), (reading - seconds).count()}};
  checked(::timerfd_settime(alarm_.get(), TFD_TIMER_ABSTIME, &once, nullptr), "timerfd_settime");
}

// The inbox calls this only during wait_until(), and so never while open() is at work.
void reactor::interrupt() {
  if (epoll_) {
    ::eventfd_write(doorbell_.get(), 1);
    return;
  }
  {
    const std::scoped_lock lock(mutex_);
    is_interrupted_ = true;
  }
  interrupted_.notify_one();
}

// Waking

bool reactor::poll() {
  // A deadline may be about to be noticed, so it takes every batch, but only so many as could be
  // there.
  bool had_events = false;
  for (std::size_t batches = watched_.size() / most_events_in_a_poll + 1; waits_ > 0 && batches > 0;
       --batches) {
    had_events = take_events(false) || had_events;
    if (turns_owed_ < most_events_in_a_poll) break;
  }
  return poll_services() || had_events;
}

void reactor::poll_after(std::size_t turns) {
  turns_owed_ -= std::min(turns_owed_, turns);
  if (turns_owed_ == 0 && waits_ > 0) take_events(false);
  poll_services();
}

bool reactor::poll_services() noexcept {
  bool woke = false;
  // NOLINTNEXTLINE(modernize-loop-convert): a step that one gives may add another service
  for (std::size_t index = 0; index < services_.size(); ++index)
    woke = services_[index].second->poll() || woke;
  return woke;
}

bool reactor::take_events(bool may_sleep) {
  std::array<epoll_event, most_events_in_a_poll> events;
  const int count =
      ::epoll_wait(epoll_.get(), events.data(), most_events_in_a_poll, may_sleep ? -1 : 0);
  if (count < 0 && errno != EINTR) throw std::system_error(last_error(), "epoll_wait");
  turns_owed_ = static_cast<std::size_t>(std::max(count, 0));
  if (count <= 0) return false;
  if (trace::is_on()) trace::read_clock();
  for (const epoll_event& each : std::span(events).first(static_cast<std::size_t>(count)))
    dispatch(each.data.fd, each.events);
  return true;
}

void reactor::dispatch(int tag, std::uint32_t events) {
  if (tag == alarm_tag) alarm_time_ = time_point::max();
  if (tag < 0) return;
  watched_descriptor& record = watched_[static_cast<std::size_t>(tag)];
  // Urgent data counts too: a read stops short at its mark, with more to come and no edge for that.
  if ((events & (EPOLLERR | EPOLLHUP | EPOLLRDHUP | EPOLLPRI)) != 0) record.has_hung_up = true;
  const auto wake_if = [&](std::uint32_t wanted, watched_descriptor::side& side) {
    // An error wakes both sides: their own read or write will name it.
    if ((events & (wanted | EPOLLERR | EPOLLHUP)) == 0) return;
    side.is_exhausted = false;
    if (!side.waiters.empty()) side.waiters.wake_all();
  };
  wake_if(EPOLLIN | EPOLLRDHUP, record[readiness::readable]);
  wake_if(EPOLLOUT, record[readiness::writable]);
}

// The set

void reactor::open() {
  if (epoll_) return;
  doorbell_ = unique_descriptor(checked(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd"));
  alarm_ = unique_descriptor(checked(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "timerfd"));
  epoll_ = unique_descriptor(checked(::epoll_create1(EPOLL_CLOEXEC), "epoll_create"));
  // Each write and each expiry is an edge of its own, so neither of the two ever has to be read.
  add(doorbell_.get(), EPOLLIN | EPOLLET, doorbell_tag);
  add(alarm_.get(), EPOLLIN | EPOLLET, alarm_tag);
}

// Returns false if it was in the set already. Either way the kernel looks at its state afresh.
bool reactor::add(int descriptor, std::uint32_t events, int tag) {
  epoll_event wanted{events, {.fd = tag}};
  if (::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, descriptor, &wanted) == 0) return true;
  checked(errno == EEXIST ? ::epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, descriptor, &wanted) : -1,
          "waiting for a descriptor");
  return false;
}

watched_descriptor& reactor::record_of(int descriptor) {
  const auto index = static_cast<std::size_t>(descriptor);
  while (watched_.size() <= index) watched_.emplace_back();
  watched_[index].number = descriptor;
  return watched_[index];
}

watched_descriptor& reactor::borrow(int descriptor) {
  open();
  const bool is_new = add(descriptor, every_edge, descriptor);
  watched_descriptor& record = record_of(descriptor);
  if (is_new) record.keeper = 0;
  record.is_borrowed = record.keeper == 0;
  return record;
}

watched_descriptor& reactor::keep(int descriptor, std::uint64_t keeper) {
  if (watched_descriptor* kept = find(descriptor, keeper)) return *kept;
  watched_descriptor& record = borrow(descriptor);
  record.keeper = keeper;
  record.is_borrowed = record.has_hung_up = false;
  for (watched_descriptor::side& side : record.sides) side.is_exhausted = false;
  return record;
}

void reactor::wake_on(int descriptor) {
  open();
  add(descriptor, EPOLLIN, service_tag);
}

void reactor::end_wait(int descriptor) noexcept {
  --waits_;
  watched_descriptor& record = watched_[static_cast<std::size_t>(descriptor)];
  const auto is_idle = [](const watched_descriptor::side& side) { return side.waiters.empty(); };
  if (!record.is_borrowed || !std::ranges::all_of(record.sides, is_idle)) return;
  record.is_borrowed = false;
  ::epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, descriptor, nullptr);
}

}  // namespace orrery::detail
