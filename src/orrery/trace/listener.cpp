// The listener's thread sleeps until a viewer connects. From then on it keeps a recording going,
// and passes its events on. A viewer that can't keep up loses events, and never holds us back.
#include "orrery/trace/listener.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include "orrery/trace/control.hpp"
#include "orrery/trace/door.hpp"
#include "orrery/trace/guest.hpp"
#include "orrery/trace/helper_thread.hpp"
#include "orrery/trace/roster.hpp"
#include "orrery/trace/session.hpp"

namespace orrery::trace {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t most_viewers = 8;
constexpr int most_requests_in_a_round = 1024;
constexpr milliseconds between_rounds{10};
constexpr milliseconds between_rolls{500};
constexpr milliseconds longest_goodbye{250};

// A program may close descriptors that it does not know, and get their numbers for files of its
// own. So each of ours is remembered with its inode.
class own_descriptor {
 public:
  void take(int descriptor) {
    inode_ = inode_of(descriptor);
    number_ = descriptor;
  }

  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] bool is_still_ours() const { return number_ >= 0 && inode_of(number_) == inode_; }

  void close() {
    const bool is_ours = is_still_ours();
    const int descriptor = number_.exchange(-1);
    if (is_ours) ::close(descriptor);
  }

 private:
  static std::uint64_t inode_of(int descriptor) {
    struct stat status{};
    const bool is_socket = ::fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode);
    return is_socket ? status.st_ino : 0;
  }

  std::atomic<int> number_{-1};
  std::atomic<std::uint64_t> inode_{0};
};

// What other threads know of the listener. The descriptors are here for a forked child to close.
struct listener_state {
  std::atomic<bool> has_started{false};
  std::atomic<bool> is_off{false};
  std::atomic<bool> awaits_viewer{false};
  std::atomic<bool> has_viewers{false};
  std::atomic<bool> is_exiting{false};
  std::array<own_descriptor, most_viewers + 2> descriptors{};  // the viewers', then the door's
};

constinit listener_state shared_state;

class listener {
 public:
  explicit listener(int door) : door_(door) {}

  // Returns only on waking to find that the program has closed our socket.
  void serve() noexcept {
    while (wait_for_news()) {
      try {
        take_round();
      } catch (const std::bad_alloc&) {
        for_each_guest([](guest& each) { each.has_left = true; });
      }
      see_off();
    }
    for_each_guest([](guest& each) { each.has_left = true; });
    see_off();
  }

 private:
  template <class Action>
  void for_each_guest(Action action) {
    for (std::optional<guest>& each : guests_) {
      if (each && !each->has_left) action(*each);
    }
  }

  bool wait_for_news() {
    std::array<pollfd, most_viewers + 1> watched{};
    bool is_alone = true;
    for (std::size_t seat = 0; seat < most_viewers; ++seat) {
      const bool has_more = guests_[seat] && guests_[seat]->queued() > 0;
      watched[seat] = {shared_state.descriptors[seat].number(),
                       static_cast<short>(has_more ? POLLIN | POLLOUT : POLLIN), 0};
      is_alone = is_alone && !guests_[seat];
    }
    watched.back() = {door_, POLLIN, 0};
    const int timeout = is_alone ? -1 : static_cast<int>(between_rounds.count());
    if (::poll(watched.data(), watched.size(), timeout) < 0)
      std::this_thread::sleep_for(between_rounds);
    is_knocked_on_ = watched.back().revents != 0;
    return (watched.back().revents & ~POLLIN) == 0 &&
           shared_state.descriptors[most_viewers].is_still_ours();
  }

  void take_round() {
    if (is_knocked_on_) admit();
    for_each_guest([this](guest& each) { hear(each); });
    if (controller_ != nullptr && controller_->is_silent()) give_up_control();
    if (recording_) report();
    for_each_guest([](guest& each) { each.send_what_fits(); });
  }

  void admit() {
    const int socket = ::accept4(door_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
      std::this_thread::sleep_for(between_rounds);  // out of descriptors: don't spin
      return;
    }
    guest newcomer(socket);
    newcomer.tell({.about = wire::subject::hello},
                  wire::bytes_of(wire::versions{wire::version, format_version}));
    const auto seat = static_cast<std::size_t>(
        std::ranges::find_if(guests_, [](const auto& each) { return !each; }) - guests_.begin());
    if (!is_from_own_user_or_root(socket)) {
      newcomer.refuse("it serves only its own user and root");
    } else if (seat == most_viewers) {
      newcomer.refuse(fmt::format("it has {} viewers already", most_viewers));
    } else {
      guests_[seat].emplace(std::move(newcomer));
      shared_state.descriptors[seat].take(socket);
      return;
    }
    ::close(socket);
  }

  void hear(guest& viewer) {
    for (int count = 0; count < most_requests_in_a_round; ++count) {
      const std::optional<wire::request> request = viewer.hear();
      if (!request) break;
      if (!viewer.is_watching) {
        welcome(viewer, request->action);
      } else if (request->action > wire::verb::still_here) {
        carry_out(viewer, *request);
      }
    }
    if (!viewer.is_watching && viewer.is_silent()) viewer.has_left = true;
  }

  void welcome(guest& viewer, wire::verb first) {
    viewer.wants_control = first == wire::verb::control;
    if (first > wire::verb::control) return viewer.refuse("a viewer must first ask to watch");
    if (viewer.wants_control && controller_ != nullptr)
      return viewer.refuse("another viewer has control of it");
    if (viewer.wants_control) controller_ = &viewer;
    if (viewer.wants_control && shared_state.awaits_viewer)
      control::obey({.action = wire::verb::pause});
    follow_recording();
    viewer.is_watching = true;
    start_afresh(viewer);
    shared_state.has_viewers = true;
    shared_state.awaits_viewer = false;
  }

  void carry_out(guest& viewer, const wire::request& order) {
    if (!viewer.wants_control) return viewer.refuse("it takes orders only after --control");
    if (controller_ == nullptr) controller_ = &viewer;  // it was silent for a while, and is back
    if (controller_ == &viewer) control::obey(order);
    ++viewer.orders;
  }

  void give_up_control() {
    controller_ = nullptr;
    control::release();
  }

  // The program may begin and end recordings of its own. Viewers get whichever is going on.
  void follow_recording() {
    if (recording_ && recording_->number == current_recording) return;
    if (recording_) {
      pass_on(recording_->tap.collect());
      recording_->tap.set_listening(false);
    }
    recording_ = recording_for_viewers();
    recording_->tap.set_listening(true);
    roster::forget_silences();
    for_each_guest([](guest& each) {
      if (!each.is_watching) return;
      each.has_missed_recording = true;
      each.is_behind = true;
    });
  }

  void start_afresh(guest& viewer) {
    if (std::exchange(viewer.has_missed_recording, false))
      viewer.tell({.about = wire::subject::new_recording});
    viewer.is_behind = false;
    viewer.last_status.clear();
    ++recording_->fresh_starts;
    viewer.first_roll = call_roll();
  }

  std::uint64_t call_roll() {
    last_roll_ = guest::clock::now();
    return roster::call_roll();
  }

  void report() {
    const bool is_exiting = shared_state.is_exiting;
    if (!is_exiting) follow_recording();
    const auto present = guest::clock::now();
    // The whole process may have been stopped meanwhile, which is no scheduler's fault.
    const auto elapsed = std::min<guest::clock::duration>(
        present - std::exchange(last_round_, present), 10 * between_rounds);

    // The survey comes before the events, so that all it speaks of is among them.
    const bool is_paused = control::is_paused();
    const roster::survey found = roster::take_survey(elapsed);
    pass_on(recording_->tap.collect());
    for_each_guest([&](guest& each) {
      if (each.is_watching && !each.is_behind) tell_status(each, found, is_paused);
      if (each.is_behind && each.queued() == 0 && !each.is_silent()) start_afresh(each);
    });

    const bool has_sleepers =
        is_paused && !found.all_are_held && found.answered == roster::latest_roll;
    if (has_sleepers || present - last_roll_ > between_rolls) call_roll();
    if (is_exiting) say_goodbye();
  }

  void pass_on(tap::batch news) {
    const auto messages = std::make_shared<const std::string>(std::move(news.messages));
    for_each_guest([&](guest& each) {
      if (!each.is_watching || each.is_behind) return;
      const bool has_room = each.queued() <= news.room;
      if (has_room) each.queue(messages);
      each.is_behind = !has_room || news.has_lost;
      if (each.is_behind) each.tell({.about = wire::subject::lost});
    });
  }

  void tell_status(guest& viewer, const roster::survey& found, bool is_paused) const {
    const std::uint32_t flags = (found.answered >= viewer.first_roll ? wire::has_caught_up : 0) |
                                (is_paused && found.all_are_held ? wire::is_paused : 0) |
                                (controller_ == &viewer ? wire::is_in_control : 0);
    std::string status;
    wire::append(status, {.about = wire::subject::status, .flags = flags, .number = viewer.orders},
                 found.stuck);
    if (std::exchange(viewer.last_status, status) != status)
      viewer.queue(std::make_shared<const std::string>(std::move(status)));
  }

  void say_goodbye() {
    const bool is_news = !std::exchange(has_said_goodbye_, true);
    for_each_guest([is_news](guest& each) {
      if (is_news) each.tell({.about = wire::subject::goodbye});
      each.send_what_fits();
      if (each.queued() == 0) each.has_left = true;
    });
  }

  void see_off() noexcept {
    bool is_watched = false;
    for (std::size_t seat = 0; seat < most_viewers; ++seat) {
      std::optional<guest>& each = guests_[seat];
      if (each && each->has_left) {
        if (controller_ == &*each) give_up_control();
        each.reset();
        shared_state.descriptors[seat].close();
      }
      is_watched = is_watched || (each && each->is_watching);
    }
    if (is_watched || !recording_) return;
    recording_->tap.set_listening(false);
    if (recording_->is_for_viewers) end_recording(*recording_);
    recording_.reset();
    shared_state.has_viewers = false;
  }

  int door_;
  bool is_knocked_on_ = false;
  bool has_said_goodbye_ = false;
  std::array<std::optional<guest>, most_viewers> guests_;
  guest* controller_ = nullptr;
  std::shared_ptr<session> recording_;  // while anyone watches
  guest::clock::time_point last_round_;
  guest::clock::time_point last_roll_;
};

// Gives the listener a moment to send the last events.
void wait_for_goodbyes() {
  shared_state.is_exiting = true;
  const auto limit = guest::clock::now() + longest_goodbye;
  while (shared_state.has_viewers && guest::clock::now() < limit)
    std::this_thread::sleep_for(milliseconds(1));
}

void lock_for_fork() {
  roster::lock();
  control::lock();
}

void unlock_in_parent() {
  control::unlock();
  roster::unlock(false);
}

// The child has no listener and no viewers. It gets a listener of its own at its next run().
void start_over_in_child() {
  control::unlock();
  roster::unlock(true);
  control::release();
  for (own_descriptor& each : shared_state.descriptors) each.close();
  shared_state.has_viewers = shared_state.awaits_viewer = false;
  shared_state.has_started = !may_start_helper_threads();
}

void start_listening() noexcept {
  const int program_errno = errno;
  try {
    const door opened = open_door();
    shared_state.descriptors.back().take(opened.file);
    shared_state.descriptors[most_viewers].take(opened.socket);
    std::thread thread = start_helper_thread([socket = opened.socket] {
      ::pthread_setname_np(::pthread_self(), "orrery-live");
      listener(socket).serve();
    });
    if (!thread.joinable()) throw std::runtime_error("no thread could be started");
    thread.detach();
    if (shared_state.awaits_viewer) {
      fmt::print(stderr, "orrery: waiting for a viewer: orrery attach {}\n", ::getpid());
    }
  } catch (const std::exception& error) {
    for (own_descriptor& each : shared_state.descriptors) each.close();
    shared_state.awaits_viewer = false;
    std::fputs(fmt::format("orrery: no viewer can attach: {}.\n", error.what()).c_str(), stderr);
  }
  errno = program_errno;
}

// Made before main(), while no other thread reads the environment or forks.
struct live_settings {
  live_settings() {
    const char* variable = ::secure_getenv("ORRERY_LIVE");
    const std::string_view mode = variable != nullptr && *variable != '\0' ? variable : "on";
    shared_state.is_off = mode != "on" && mode != "wait";
    shared_state.awaits_viewer = mode == "wait";
    if (shared_state.is_off && mode != "off") {
      std::fputs("orrery: no viewer can attach: ORRERY_LIVE is not `on`, `off` or `wait`.\n",
                 stderr);
    }
    // A program that this one starts would otherwise wait too.
    if (shared_state.awaits_viewer) ::unsetenv("ORRERY_LIVE");

    // Locks are taken in the reverse order of these calls, and ours come before the recorder's.
    prepare_recordings_for_forks();
    ::pthread_atfork(lock_for_fork, unlock_in_parent, start_over_in_child);
    std::atexit(wait_for_goodbyes);
  }
};

[[gnu::init_priority(102)]] const live_settings settings_from_environment;

}  // namespace

void listen_for_viewers() noexcept {
  if (!shared_state.is_off && !shared_state.has_started.exchange(true)) start_listening();
  while (shared_state.awaits_viewer) std::this_thread::sleep_for(milliseconds(2));
}

}  // namespace orrery::trace
