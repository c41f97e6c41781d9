#include "replay/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>
#include <bitset>
#include <iterator>
#include <utility>

#include "replay/recording.hpp"

namespace orrery::replay {
namespace {

namespace labels = trace::labels;

// Control characters, and the marks that turn the direction of the text after them.
bool is_invisible(std::uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::string name_or_function(const recording& run, const std::string& name, site_id function) {
  if (!name.empty()) return printable(name);
  const site* where = run.find(function);
  if (where == nullptr) return "task";
  return where->function.empty() ? fmt::format("lambda:{}", where->line)
                                 : printable(where->function);
}

std::string_view noun_for(object_kind kind) {
  switch (kind) {
    case object_kind::async_scope: return "scope";
    case object_kind::shared_channel: return "shared channel";
    case object_kind::buffer_pool: return "pool";
    case object_kind::tls_stream: return "TLS stream";
    case object_kind::datagram_socket: return "datagram socket";
    case object_kind::signal_set: return "signal set";
    default: return to_string(kind);
  }
}

// Describes an operation by what is inside it, a few levels down.
class describer {
 public:
  describer(const recording& run, const state& now) : run_(&run), now_(&now) {}

  [[nodiscard]] std::string describe(const operation& op, int depth) const {
    const std::string_view label = run_->label(op.label);
    if (label == labels::timer) return "a timer" + time_left(op, " ({} left)");
    if (label == labels::task) return title_of(*run_, *now_, op.task);
    if (label == labels::future) return "the result of " + title_of(*run_, *now_, op.task);
    if (label == labels::offload) return "work on the thread pool";
    if (label == labels::resolve) return "a name to be looked up";
    if (op.gate) return "a " + short_name_of(*run_, *now_, op);
    if (const object* target = now_->find(op.object)) return describe_use(op, *target);
    if (op.armed == trace::source::readable || op.armed == trace::source::writable) {
      return fmt::format("descriptor {} to be {}", op.descriptor, to_string(op.armed));
    }

    std::string inside = depth < 3 ? describe_children(op, depth) : "";
    if (inside.empty()) return with_article(label);
    if (label == "admit") return waits_for_place(op) ? "a place under a connection limit" : inside;
    if (label == labels::shield) return inside + ", behind a shield";
    if (label == labels::timeout) return inside + time_left(op, ", for at most {} more");
    if (label == labels::race && has_winner(op)) return inside + " to unwind";
    if (label == labels::race || label == labels::when_any) return "the first of " + inside;
    if (label == labels::when_all) return "all of " + inside;
    if (op.armed == trace::source::child)
      return fmt::format("{}, now at {}", with_article(label), inside);
    return inside;
  }

 private:
  [[nodiscard]] bool waits_for_place(const operation& admit) const {
    const operation* child = now_->find(admit.children.back());
    return child != nullptr &&
           (run_->label(child->label) == labels::race || run_->label(child->label) == "acquire");
  }

  [[nodiscard]] bool has_winner(const operation& race) const {
    return std::any_of(race.children.begin(), race.children.end(), [this](operation_id id) {
      const operation* branch = now_->find(id);
      return branch != nullptr && branch->cancelling == stop_reason::lost_race;
    });
  }

  [[nodiscard]] std::string describe_children(const operation& op, int depth) const {
    constexpr std::size_t most_named = 3;
    constexpr std::size_t most_tried = 64;
    std::vector<std::string> parts;
    std::size_t tried = 0;
    // From the back: branches tend to end in the order they started.
    for (auto id = op.children.rbegin(); id != op.children.rend() && tried < most_tried;
         ++id, ++tried) {
      const operation* child = now_->find(*id);
      if (child == nullptr) continue;
      if (parts.size() == most_named) return "many branches";
      parts.insert(parts.begin(), describe(*child, depth + 1));
    }
    return list_of(parts);
  }

  [[nodiscard]] std::string describe_use(const operation& op, const object& target) const {
    std::string title = title_of(*run_, target);
    const std::string_view label = run_->label(op.label);
    switch (target.kind) {
      case object_kind::scope:
      case object_kind::async_scope:
        return fmt::format("{} to {}", title, target.stopping ? "drain" : "finish");
      case object_kind::set:
        if (label == labels::drain) return title + " to drain";
        if (label == "wait_some") return fmt::format("an operation of {} to end", title);
        if (label == "wait_all") return fmt::format("every operation of {} to end", title);
        return fmt::format("enough operations of {} to {}", title,
                           label == "wait_at_least" ? "end" : "succeed");
      case object_kind::channel:
      case object_kind::shared_channel:
        return (label == labels::send ? "room in " : "an item from ") + title;
      case object_kind::mutex:
        if (target.holder == task_id::none || target.holder == op.owner) return title;
        return fmt::format("{}, held by {}", title, title_of(*run_, *now_, target.holder));
      case object_kind::semaphore: return "a permit from " + title;
      case object_kind::buffer_pool: return "a buffer from " + title;
      case object_kind::socket:
      case object_kind::connection:
      case object_kind::tls_stream: return describe_stream_use(op, target, title);
      case object_kind::listener:
        return label == "accept" ? "a client on " + title : title + " to close";
      case object_kind::datagram_socket:
        return (op.armed == trace::source::writable ? "room to send on " : "a datagram on ") +
               title;
      case object_kind::file:
        return fmt::format("{} on {}{}", with_article(label), title,
                           op.is_in_kernel() ? ", in the kernel" : "");
      case object_kind::watcher: return "a change from " + title;
      case object_kind::signal_set: return "a signal from " + title;
      case object_kind::event:
      case object_kind::scheduler: break;
    }
    return title;
  }

  [[nodiscard]] std::string describe_stream_use(const operation& op, const object& stream,
                                                const std::string& title) const {
    if (const stream_side* side = lease_awaited_by(*now_, op)) {
      const operation* holder = now_->find(side->holder);
      return fmt::format(
          "the {} lease of {}{}", side == &stream.side(direction::send) ? "send" : "receive", title,
          holder != nullptr ? ", held by " + title_of(*run_, *now_, holder->owner) : "");
    }
    if (run_->label(op.label) == labels::connect) return title + " to connect";
    if (op.armed == trace::source::writable) return "room to send on " + title;
    if (stream.security == security::handshaking)
      return "the peer's turn in the handshake on " + title;
    return "bytes from " + title;
  }

  [[nodiscard]] std::string time_left(const operation& op,
                                      fmt::format_string<std::string> pattern) const {
    constexpr std::chrono::hours a_century(100 * 365 * 24);
    if (!op.deadline || *op.deadline <= now_->time || *op.deadline - now_->time > a_century)
      return "";
    return fmt::format(pattern, format_duration(*op.deadline - now_->time));
  }

  const recording* run_;
  const state* now_;
};

}  // namespace

std::string printable(std::string_view text) {
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  std::string shown;
  for (auto at = valid.begin(); at != valid.end();) {
    const auto begin = at;
    const std::uint32_t code = utf8::unchecked::next(at);
    if (!is_invisible(code)) {
      shown.append(begin, at);
    } else if (code == '\n' || code == '\t' || code == '\r') {
      shown += code == '\n' ? "\\n" : (code == '\t' ? "\\t" : "\\r");
    } else {
      shown += code < 0x100 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    }
  }
  return shown;
}

std::string first_line_of(std::string_view text) {
  return printable(text.substr(0, text.find('\n')));
}

std::string format_time(run_time time) {
  const auto milliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(time).count();
  return fmt::format("{}.{:03} s", milliseconds / 1000, milliseconds % 1000);
}

std::string format_duration(run_time length) {
  if (length == run_time{}) return "0 s";
  const auto nanoseconds = static_cast<double>(length.count());
  if (nanoseconds >= 1e12) return fmt::format("{:.0f} s", nanoseconds / 1e9);
  // Each unit begins a little early, so that rounding never gives "1e+03 ms".
  if (nanoseconds >= 999.5e6) return fmt::format("{:.4g} s", nanoseconds / 1e9);
  if (nanoseconds >= 999.5e3) return fmt::format("{:.3g} ms", nanoseconds / 1e6);
  if (nanoseconds >= 1e3) return fmt::format("{:.3g} µs", nanoseconds / 1e3);
  return fmt::format("{} ns", length.count());
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string with_article(std::string_view noun) {
  return fmt::format("{} {}", noun.find_first_of("aeiouAEIOU") == 0 ? "an" : "a", noun);
}

std::string list_of(const std::vector<std::string>& parts) {
  if (parts.size() < 2) return parts.empty() ? "" : parts.front();
  return fmt::format("{} and {}", fmt::join(parts.begin(), std::prev(parts.end()), ", "),
                     parts.back());
}

std::string at_place(const recording& run, site_id site) {
  const std::string place = place_of(run, site);
  return place.empty() ? "" : fmt::format(" ({})", place);
}

std::string place_of(const recording& run, site_id site) {
  const replay::site* where = run.find(site);
  if (where == nullptr) return "";
  const std::string_view path = where->file;
  return fmt::format("{}:{}", printable(path.substr(path.rfind('/') + 1)), where->line);
}

std::string name_of(const recording& run, const task& named) {
  return name_or_function(run, named.name, named.function);
}

std::string name_of(const recording& run, const frame& named) {
  return name_or_function(run, named.name, named.function);
}

std::string title_of(const recording& run, const state& now, task_id id) {
  if (id == task_id::none) return "a task";
  std::string name = "task";
  if (const task_life* life = run.history().find(id)) {
    name = life->name;
  } else if (const task* alive = now.find(id)) {
    name = name_of(run, *alive);
  }
  return fmt::format("{} #{}", name, static_cast<std::uint64_t>(id));
}

std::string title_of(const recording& run, const object& named) {
  const std::string_view noun = noun_for(named.kind);
  if (!named.name.empty()) return fmt::format("{} \"{}\"", noun, printable(named.name));
  const std::string place = place_of(run, named.site);
  if (named.kind == object_kind::scheduler || place.empty()) return fmt::format("the {}", noun);
  return fmt::format("{} at {}", noun, place);
}

std::string title_of(const recording& run, const state& now, object_id id) {
  if (const object* alive = now.find(id)) return title_of(run, *alive);
  const object_life* life = run.history().find(id);
  return life != nullptr ? life->name : "something that the trace has lost";
}

std::string condition_of_io(const object& described) {
  if (described.closed) return "closed";
  std::string words = described.kind == object_kind::listener ? "listening" : "open";
  if (described.security == security::handshaking) words = "in its handshake";
  if (described.security == security::secure) words = "encrypted";
  if (described.security == security::failed) words = "TLS has failed";
  const trace::direction_state sending = described.side(direction::send).state;
  if (sending == trace::direction_state::finished) words += ", finished sending";
  if (sending == trace::direction_state::broken) words += ", half a message sent";
  if (described.side(direction::receive).state != trace::direction_state::open)
    words += ", peer has finished";
  return words;
}

std::string short_name_of(const recording& run, const state& now, const operation& named) {
  if (named.gate) {
    return fmt::format("{}-of-{} gate", named.gate->required,
                       std::bitset<64>(named.gate->members).count());
  }
  const std::string_view label = run.label(named.label);
  const operation* inner = named.children.empty() ? nullptr : now.find(named.children.front());
  if (label == labels::timeout && inner != nullptr)
    return fmt::format("timed {}", run.label(inner->label));
  return std::string(label);
}

std::string description_of(const recording& run, const state& now, const operation& described) {
  return describer(run, now).describe(described, 0);
}

std::string waiting_for(const recording& run, const state& now, const task& waiter) {
  if (waiter.state != task_state::waiting) return "";
  const operation* awaited = now.find(waiter.waiting_on);
  return awaited != nullptr ? description_of(run, now, *awaited)
                            : "something that the trace has lost";
}

}  // namespace orrery::replay
