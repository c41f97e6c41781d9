#include "session.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "replay/names.hpp"

namespace orrery::visualizer {
namespace {

constexpr std::size_t deepest_scope = 6;  // boxes within boxes leave no room after that
constexpr int fastest = 1024;
constexpr int fastest_by_click = 16;

// The key after or before this one, going round at the ends.
template <class Map, class Id>
Id neighbour(const Map& things, Id id, bool backwards) {
  if (things.empty()) return id;
  if (backwards) {
    const auto place = things.lower_bound(id);
    return std::prev(place == things.begin() ? things.end() : place)->first;
  }
  const auto place = things.upper_bound(id);
  return (place == things.end() ? things.begin() : place)->first;
}

// The process matches the end of a path, and its own has a home folder where the trace has a ~.
std::string as_breakpoint_file(const std::string& path) {
  return path.substr(0, 2) == "~/" ? path.substr(2) : path;
}

}  // namespace

reading::reading(replay::recording recorded, step_number step) : run(std::move(recorded)), at(run) {
  seek(step);
  checking.emplace(run);
  // Most runs are no longer than this, and a live process's is read on another thread.
  for (int piece = 0; piece < 8; ++piece) check_some();
}

void reading::check_some() {
  constexpr std::size_t events_in_a_piece = 40'000;
  if (!checking || !checking->read(events_in_a_piece)) return;
  findings = checking->findings();
  checking.reset();
}

void reading::seek(step_number step) {
  at.seek(step);
  census = replay::census_of(run, at.state(), deepest_scope);
}

bool breakpoints::has(const std::string& path, std::uint64_t line) const {
  return lines.contains({as_breakpoint_file(path), line});
}

bool breakpoints::toggle(const std::string& path, std::uint64_t line) {
  const std::pair place(as_breakpoint_file(path), line);
  return lines.erase(place) == 0 && lines.insert(place).second;
}

session::session(std::unique_ptr<reading> read, std::string name)
    : read_(std::move(read)), name_(std::move(name)), wanted_step_(step()) {}

std::unique_ptr<reading> session::replace(std::unique_ptr<reading> newer) {
  std::swap(read_, newer);
  wanted_step_ = step();
  ++version_;
  return newer;
}

std::string session::title_of(task_id task) const {
  return replay::title_of(run(), now(), task);
}

std::string session::title_of(object_id object) const {
  return replay::title_of(run(), now(), object);
}

void session::go_to(step_number step) {
  wanted_step_ = std::min(step, run().last_step());
  playing_ = false;
}

void session::step_forward(bool every_event) {
  go_to(every_event ? wanted_step_ + 1 : run().next_notable(wanted_step_));
}

void session::step_back(bool every_event) {
  go_to(every_event ? std::max(wanted_step_, 1U) - 1 : run().previous_notable(wanted_step_));
}

void session::select_next_task(bool backwards) {
  const task_id from = wanted_selection_.task;
  select(now().tasks.empty() ? neighbour(past().tasks, from, backwards)
                             : neighbour(now().tasks, from, backwards));
}

void session::select_next_object(bool backwards) {
  select(neighbour(now().objects, wanted_selection_.object, backwards));
}

void session::go_to_next_change(bool backwards) {
  const replay::task_life* life = past().find(wanted_selection_.task);
  if (life == nullptr) return;
  const auto& spans = life->spans;
  const auto split = std::partition_point(spans.begin(), spans.end(), [&](const auto& span) {
    return backwards ? span.begin < wanted_step_ : span.begin <= wanted_step_;
  });
  if (backwards && split != spans.begin()) go_to(std::prev(split)->begin);
  if (!backwards && split != spans.end()) go_to(split->begin);
}

void session::go_to_waker() {
  const replay::task* woken = now().find(wanted_selection_.task);
  if (woken == nullptr || woken->woken_by.step == 0) return;
  go_to(woken->woken_by.step);
  if (woken->woken_by.task != task_id::none) select(woken->woken_by.task);
}

void session::go_to_stop_request() {
  const replay::task_life* life = past().find(wanted_selection_.task);
  if (life != nullptr && life->drain) go_to(past().drains[*life->drain].asked.step);
}

void session::toggle_play() {
  playing_ = !playing_;
  steps_due_ = 1;
  if (playing_ && wanted_step_ == run().last_step()) wanted_step_ = 0;
}

void session::change_speed(bool faster) {
  speed_ = std::clamp(faster ? speed_ * 2 : speed_ / 2, 1, fastest);
}

void session::cycle_speed() {
  speed_ = speed_ >= fastest_by_click ? 1 : speed_ * 2;
}

void session::settle(float seconds) {
  if (playing_) {
    steps_due_ += seconds * static_cast<float>(speed_);
    const int due = static_cast<int>(steps_due_);
    steps_due_ -= static_cast<float>(due);
    for (int taken = 0; taken < due; ++taken) wanted_step_ = run().next_notable(wanted_step_);
    playing_ = wanted_step_ < run().last_step();
  }
  if (wanted_step_ != step()) {
    read_->seek(wanted_step_);
    ++version_;
  }
  if (wanted_selection_ != selected_) {
    selected_ = wanted_selection_;
    ++version_;
  }
}

}  // namespace orrery::visualizer
