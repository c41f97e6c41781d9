#include "attach/link.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <vector>

#include "attach/processes.hpp"
#include "orrery/trace/encoding.hpp"
#include "replay/names.hpp"

namespace orrery::attach {
namespace {

namespace wire = trace::wire;
using std::chrono::seconds;

constexpr std::string_view no_answer =
    "it does not answer. It may be stopped, by a signal or a debugger, or out of descriptors";

// Why this viewer can't follow a process that says this first, or nothing.
std::string mismatch(std::string_view hello) {
  wire::versions theirs;
  hello.copy(reinterpret_cast<char*>(&theirs), sizeof theirs);
  if (theirs.protocol == wire::version && theirs.trace_format <= trace::format_version) return {};
  return fmt::format(
      "it speaks protocol {} and trace format {}, and this Orrery protocol {} and format {}. Use "
      "the Orrery that it was built with",
      theirs.protocol, theirs.trace_format, wire::version, trace::format_version);
}

}  // namespace

link::link(pid_t process, link_options options)
    : process_(process), options_(options), socket_(connect_to(process)), backlog_(options.keep) {
  send(options.control ? verb::control : verb::watch);
  receiver_ = std::jthread([this](const std::stop_token& stop) { receive(stop); });

  std::unique_lock lock(mutex_);
  has_changed_.wait_for(lock, wire::patience, [this] { return has_status_ || state_.has_ended; });
  if (has_status_) return;
  std::string cause = refusal_;
  if (cause.empty()) cause = state_.has_ended ? "it has just ended" : no_answer;
  lock.unlock();
  receiver_ = {};
  ::close(socket_);
  fail_to_attach(process, cause);
}

link::~link() {
  ::shutdown(socket_, SHUT_RDWR);  // which wakes the receiver
  receiver_ = {};
  ::close(socket_);
}

link_state link::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

link_state link::wait_until(const std::function<bool(const link_state&)>& is_so,
                            std::chrono::milliseconds limit) const {
  std::unique_lock lock(mutex_);
  has_changed_.wait_for(lock, limit, [&] { return state_.has_ended || is_so(state_); });
  return state_;
}

void link::wait_until_caught_up() const {
  // A large snapshot takes as long as it takes, so only silence counts against the process.
  for (link_state seen = state(); !seen.has_caught_up && !seen.has_ended;) {
    const std::uint64_t before = seen.revision;
    seen = wait_until([before](const link_state& now) { return now.revision != before; },
                      2 * wire::patience);
    if (seen.revision == before) fail_to_attach(process_, no_answer);
  }
}

link::capture link::take_capture() const {
  const std::scoped_lock lock(mutex_);
  capture taken{backlog_.as_trace(static_cast<std::uint32_t>(process_)), state_};
  const auto append = [&taken](std::string_view events) {
    trace::append_chunk(taken.trace, {.thread = trace::appendix_thread}, events);
  };
  if (!stuck_.empty()) append(stuck_);
  if (has_said_goodbye_ || !state_.has_ended) {
    append(trace::encoded(trace::recording_ended{has_said_goodbye_ ? trace::ending::program_ended
                                                                   : trace::ending::ran_on}));
  }
  return taken;
}

void link::order(verb action, std::uint64_t number, std::string_view file) {
  const std::scoped_lock lock(mutex_);
  if (!send(action, number, file)) return;
  ++orders_;
  if (!moves_the_process(action)) return;
  last_move_ = orders_;
  state_.is_paused = false;  // until the process says so again
  ++state_.revision;
}

// A request is small enough to go whole or not at all.
bool link::send(verb action, std::uint64_t number, std::string_view file) const {
  wire::request request{.action = action, .number = number};
  while (file.size() > request.file.size() && file.find('/') != std::string_view::npos)
    file.remove_prefix(file.find('/') + 1);
  file.copy(request.file.data(), request.file.size());
  return ::send(socket_, &request, sizeof request, MSG_NOSIGNAL) > 0;
}

void link::receive(const std::stop_token& stop) {
  constexpr int longest_nap = 200;  // milliseconds
  std::vector<char> arrived(std::size_t{256} << 10U);
  std::string bytes;
  auto last_spoke = std::chrono::steady_clock::now();
  while (!stop.stop_requested()) {
    if (const auto now = std::chrono::steady_clock::now(); now - last_spoke > seconds(1)) {
      send(verb::still_here);
      last_spoke = now;
    }
    pollfd readable{socket_, POLLIN, 0};
    if (::poll(&readable, 1, longest_nap) <= 0) continue;
    const ssize_t count = ::recv(socket_, arrived.data(), arrived.size(), 0);
    if (count < 0 && errno == EAGAIN) continue;
    if (count <= 0) break;
    bytes.append(arrived.data(), static_cast<std::size_t>(count));
    if (!take_messages(bytes)) break;
  }
  ::shutdown(socket_, SHUT_RDWR);
  const std::scoped_lock lock(mutex_);
  state_.has_ended = true;
  state_.is_paused = state_.is_in_control = false;
  ++state_.revision;
  has_changed_.notify_all();
}

// Takes the whole messages off the front. Returns false if it is no use going on.
bool link::take_messages(std::string& bytes) {
  const std::scoped_lock lock(mutex_);
  std::string_view rest = bytes;
  for (wire::message head; rest.size() >= sizeof head;) {
    std::memcpy(&head, rest.data(), sizeof head);
    if (head.size > trace::max_chunk_size || head.about > wire::subject::goodbye) {
      refusal_ = "what it sends makes no sense";
      return false;
    }
    if (rest.size() < sizeof head + head.size) break;
    if (!take(head, rest.substr(sizeof head, head.size))) return false;
    rest.remove_prefix(sizeof head + head.size);
    ++state_.revision;
  }
  bytes.erase(0, bytes.size() - rest.size());
  state_.size = backlog_.size();
  has_changed_.notify_all();
  return true;
}

bool link::take(const wire::message& head, std::string_view body) {
  const std::uint64_t drops = backlog_.drops();
  switch (head.about) {
    case wire::subject::hello: refusal_ = mismatch(body); return refusal_.empty();
    case wire::subject::refusal: refusal_ = replay::printable(body); return false;
    case wire::subject::new_recording: has_new_recording_ = true; break;
    case wire::subject::goodbye: has_said_goodbye_ = true; break;
    case wire::subject::status: take_status(head, body); break;
    case wire::subject::lost:
      state_.has_caught_up = false;
      backlog_.add(head, body);
      break;
    default:
      // The old recording stays on show until there is something of the new one.
      if (head.about == wire::subject::fresh_chunk && std::exchange(has_new_recording_, false)) {
        backlog_ = trace::backlog(options_.keep);
        ++state_.numbering;
      }
      if (!has_new_recording_) backlog_.add(head, body);
  }
  if (backlog_.drops() != drops) ++state_.numbering;
  return true;
}

void link::take_status(const wire::message& head, std::string_view body) {
  has_status_ = true;
  stuck_ = body;
  state_.has_caught_up = (head.flags & wire::has_caught_up) != 0;
  state_.is_paused = (head.flags & wire::is_paused) != 0 && head.number >= last_move_;
  state_.is_in_control = (head.flags & wire::is_in_control) != 0;
}

}  // namespace orrery::attach
