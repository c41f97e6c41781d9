#include "platform/attached_process.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <utility>

#include "attach/processes.hpp"
#include "host/files.hpp"

namespace orrery::visualizer {
namespace {

live_status status_of(const attach::link_state& state) {
  return {state.is_paused, state.is_in_control, state.has_ended};
}

}  // namespace

attached_process::attached_process(int id, bool control, attach::source_folder sources)
    : id_(id),
      program_(attach::name_of_process(id)),
      takes_orders_(control),
      link_(id, {.control = control}),
      sources_(std::move(sources)) {
  link_.wait_until_caught_up();
  ready_ = read_edition();
  reader_ = std::jthread([this](const std::stop_token& stop) { keep_reading(stop); });
}

std::string attached_process::name() const {
  return fmt::format("{} (process {})", program_, id_);
}

live_status attached_process::status() const {
  return status_of(link_.state());
}

bool attached_process::has_edition() const {
  const std::scoped_lock lock(mutex_);
  return ready_.read != nullptr;
}

live_edition attached_process::take_edition() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(ready_, {});
}

void attached_process::dispose_of(std::unique_ptr<reading> old) {
  const std::scoped_lock lock(mutex_);
  old_ = std::move(old);
}

void attached_process::order(verb action, std::uint64_t number, std::string_view file) {
  const std::scoped_lock lock(mutex_);
  link_.order(action, number, file);
  if (!moves_the_process(action)) return;
  ++orders_;
  ready_.status.is_paused = false;  // that was another pause than the one that may follow
}

std::string attached_process::save(const std::string& trace) {
  std::string stem = program_;
  std::ranges::replace_if(stem, [](unsigned char each) { return std::isalnum(each) == 0; }, '_');
  std::string file;
  for (int copy = 1; file.empty() || std::filesystem::exists(file); ++copy)
    file = fmt::format("{}-{}-{}.orr", stem, id_, copy);
  host::write_private_file(file, trace);
  return file;
}

live_edition attached_process::read_edition() {
  attach::link::capture taken = link_.take_capture();
  last_read_ = taken.state;
  auto run = replay::recording::from_bytes(taken.trace, name());
  sources_.add_to(run);
  return {std::make_unique<reading>(std::move(run), never), std::move(taken.trace),
          taken.state.numbering, status_of(taken.state)};
}

// It rests for twice as long as it reads, so a busy process is not starved by its viewer. But a
// pause or the end is shown at once.
void attached_process::keep_reading(const std::stop_token& stop) {
  using clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds shortest_rest(100);
  for (clock::time_point rested = clock::now(); !stop.stop_requested();) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    std::unique_lock lock(mutex_);
    std::unique_ptr<reading> old = std::move(old_);
    const std::uint64_t orders = orders_;
    const bool is_wanted = ready_.read == nullptr;
    lock.unlock();
    old.reset();

    const attach::link_state now = link_.state();
    const clock::time_point began = clock::now();
    if (!is_wanted || now.revision == last_read_.revision ||
        (began < rested && !now.is_paused && !now.has_ended)) {
      continue;
    }
    try {
      live_edition next = read_edition();
      lock.lock();
      next.status.is_paused = next.status.is_paused && orders == orders_;
      ready_ = std::move(next);
      if (last_read_.has_ended) return;
    } catch (const replay::trace_error&) {  // NOLINT(bugprone-empty-catch)
      // Too many gaps. They leave with the oldest events, and until then the last edition stands.
    }
    rested = clock::now() + std::max<clock::duration>(shortest_rest, 2 * (clock::now() - began));
  }
}

}  // namespace orrery::visualizer
