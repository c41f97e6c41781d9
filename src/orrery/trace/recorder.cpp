// Begins and ends recordings, and gives each thread its stream.
#include "orrery/trace/recorder.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "orrery/trace/identity.hpp"
#include "orrery/trace/record.hpp"

namespace orrery::trace {

constinit std::atomic<std::uint32_t> current_recording{0};

namespace {

// Never destroyed: other threads may still be writing events while the program exits.
struct recordings {
  std::mutex mutex;
  std::shared_ptr<session> current;
  std::uint32_t begun = 0;
  std::vector<std::shared_ptr<session>> inherited;  // across a fork, and so never to be touched
  pthread_key_t stream_key{};  // unlike a thread_local, it outlives the program's own destructors
};

recordings& all_recordings();

void before_fork() {
  all_recordings().mutex.lock();
}

void after_fork_in_parent() {
  all_recordings().mutex.unlock();
}

// The child has none of the mappings, so it forgets the recording without touching it.
void after_fork_in_child() {
  recordings& all = all_recordings();
  current_recording = 0;
  stream::forget_in_child();
  ::pthread_setspecific(all.stream_key, nullptr);
  if (all.current) {
    if (all.current->file) all.current->file->disown_in_child();
    all.inherited.push_back(std::move(all.current));
  }
  all.mutex.unlock();
}

recordings& all_recordings() {
  static recordings* const all = [] {
    auto* made = new recordings;
    ::pthread_key_create(&made->stream_key, [](void* /*stream*/) { stream::replace_own(nullptr); });
    ::pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    return made;
  }();
  return *all;
}

constinit thread_local thread_role role_of_this_thread = thread_role::plain;

void complain(std::string_view path, std::string_view reason) {
  std::fputs(fmt::format("orrery: can't record to {}: {}.\n", path, reason).c_str(), stderr);
}

// Expands %p and %%. Returns whether there was a %p.
bool expand_process_id(std::string& path) {
  bool has_id = false;
  for (std::size_t at = 0; (at = path.find('%', at)) != std::string::npos; ++at) {
    if (path[at + 1] == '%') {
      path.erase(at, 1);
    } else if (path[at + 1] == 'p') {
      path.replace(at, 2, std::to_string(::getpid()));
      has_id = true;
    }
  }
  return has_id;
}

// Bytes, or with K, M or G after the number.
std::optional<std::uint64_t> parse_size(std::string_view text) {
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), size);
  const std::string_view suffix(end, text.end());
  const std::size_t unit = std::string_view(" KMG").find(suffix);
  if (error != std::errc{} || suffix.size() > 1 || unit == std::string_view::npos) return {};
  return size > (UINT64_MAX >> (10 * unit)) ? UINT64_MAX : size << (10 * unit);
}

class environment_recorder {
 public:
  environment_recorder() {
    const char* variable = ::secure_getenv("ORRERY_TRACE");
    if (variable == nullptr || *variable == '\0') return;
    std::string path = variable;
    // A program that this one starts would otherwise record over our trace.
    // No other thread reads the environment yet: main() has not begun.
    if (!expand_process_id(path)) ::unsetenv("ORRERY_TRACE");

    recorder_options options;
    const auto read_size = [&path](const char* name, auto& size) {
      const char* given = ::secure_getenv(name);
      const std::optional<std::uint64_t> parsed = given != nullptr ? parse_size(given) : size;
      if (!parsed) complain(path, fmt::format("{}={} is not a size such as 200M", name, given));
      size = parsed.value_or(0);
      return parsed.has_value();
    };
    if (!read_size("ORRERY_TRACE_LIMIT", options.size_limit) ||
        !read_size("ORRERY_TRACE_LAST", options.keep_last))
      return;
    recorder_.emplace(path, options);
  }

 private:
  std::optional<recorder> recorder_;
};

// Made before the program's own globals and destroyed after them, so it sees all that they do.
[[gnu::init_priority(101)]] environment_recorder from_environment;

// Call it with the lock held. A recording that was going on ends, as its number is no longer
// current.
void begin_recording(recordings& all, const std::shared_ptr<session>& begun) {
  begun->number = ++all.begun;
  all.current = begun;
  identity<task_id>::begin_recording();
  identity<operation_id>::begin_recording();
  identity<object_id>::begin_recording();
  current_recording = begun->number;
}

std::shared_ptr<session> flight_recording() {
  recordings& all = all_recordings();
  const std::scoped_lock lock(all.mutex);
  return all.current && !all.current->flight_path.empty() ? all.current : nullptr;
}

bool write_out(session& flight) noexcept {
  try {
    std::string bytes = flight.tap.kept_trace().value();
    append_chunk(bytes, {.thread = appendix_thread}, encoded(recording_ended{ending::ran_on}));
    trace_file(flight.flight_path, UINT64_MAX).fill_with(bytes);
    return true;
  } catch (const std::exception& error) {
    complain(flight.flight_path, error.what());
    return false;
  }
}

}  // namespace

recorder::recorder(const std::string& path, recorder_options options) {
  recordings& all = all_recordings();
  try {
    const std::scoped_lock lock(all.mutex);
    if (all.current && !all.current->is_for_viewers)
      throw std::runtime_error("this program is already being recorded");
    const auto made = std::make_shared<session>();
    made->options = options;
    if (options.keep_last == 0) {
      made->file.emplace(path, options.size_limit);
    } else {
      made->flight_path = std::filesystem::absolute(path);  // the program may change its folder
      made->tap.keep_last(options.keep_last);
    }
    begin_recording(all, made);
    session_ = made;
  } catch (const std::runtime_error& error) {
    complain(path, error.what());
    return;
  }
  read_clock();  // so that this thread is the trace's first
}

recorder::~recorder() {
  if (!session_ || session_->process != ::getpid()) return;
  if (current_recording == session_->number) {
    note_handover();
    record(recording_ended{ending::program_ended});
    std::uint32_t ours = session_->number;
    current_recording.compare_exchange_strong(ours, 0);
    stream::replace_own(nullptr);
  }
  end_recording(*session_);
}

std::shared_ptr<session> recording_for_viewers() {
  recordings& all = all_recordings();
  const std::scoped_lock lock(all.mutex);
  if (!is_on()) {
    const auto made = std::make_shared<session>();
    made->is_for_viewers = true;
    begin_recording(all, made);
  }
  return all.current;
}

void end_recording(session& ended) noexcept {
  recordings& all = all_recordings();
  const std::scoped_lock lock(all.mutex);
  ended.has_ended = true;
  if (ended.file) ended.file->close();
  if (all.current.get() != &ended) return;
  current_recording = 0;
  all.current.reset();
}

void prepare_recordings_for_forks() {
  all_recordings();
}

bool write_flight_record() noexcept {
  const std::shared_ptr<session> flight = flight_recording();
  return flight && write_out(*flight);
}

void note_deadlock() noexcept {
  const std::shared_ptr<session> flight = flight_recording();
  if (!flight || !write_out(*flight)) return;
  std::fputs(
      fmt::format("orrery: what led to the deadlock is in {}.\n", flight->flight_path).c_str(),
      stderr);
}

void stream::replace_own(std::unique_ptr<stream> replacement) noexcept {
  const std::unique_ptr<stream> old(std::exchange(current, replacement.release()));
  ::pthread_setspecific(all_recordings().stream_key, current);
}

stream* stream::join_recording() noexcept {
  recordings& all = all_recordings();
  const std::scoped_lock lock(all.mutex);
  if (!is_on()) return nullptr;
  replace_own(std::make_unique<stream>(all.current, role_of_this_thread));
  return current;
}

site_id site_of(std::source_location site) noexcept {
  stream* out = stream::of_this_thread();
  return out != nullptr ? out->site_of(site) : site_id::none;
}

label_id label_of(const char* label) noexcept {
  stream* out = stream::of_this_thread();
  return out != nullptr ? out->label_of(label) : label_id::none;
}

void read_clock() noexcept {
  if (stream* out = stream::of_this_thread()) out->tick();
}

void note_handover() noexcept {
  if (stream* out = stream::of_this_thread()) out->tick_after_handover();
}

void set_thread_role(thread_role role) noexcept {
  role_of_this_thread = role;
}

}  // namespace orrery::trace
