#include "teach/cut.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

#include "replay/appendix.hpp"
#include "teach/describe_state.hpp"
#include "teach/trace_writer.hpp"

namespace orrery::teach {
namespace {

using replay::step_number;

class log_reader {
 public:
  explicit log_reader(const replay::recording& run) : rest_(run.log()) {}

  // Calls see(event) after each has been applied, up to and with that step.
  template <class Observer>
  void read_through(step_number step, Observer see) {
    while (model.now().step < step && !rest_.empty()) {
      const replay::event next = replay::decode(rest_, recent_);
      model.apply(next);
      see(next);
    }
  }

  replay::model model;

 private:
  std::string_view rest_;
  trace::recent_ids recent_;
};

[[noreturn]] void refuse_cut(step_number first) {
  throw std::runtime_error(fmt::format(
      "the state before step {} is not known, for events were lost. Cut from another step.",
      first));
}

void write_ending(const replay::recording& run, step_number first, step_number last,
                  trace_writer& out) {
  const replay::trace_info& info = run.info();
  if (last < run.last_step()) return out.append(trace::recording_ended{trace::ending::ran_on});
  if (info.ending) out.append(trace::recording_ended{*info.ending});
  if (info.exit) out.append(*info.exit);
  // A lesson speaks of the whole run.
  if (first == 1 && !run.lesson().empty()) out.append(trace::lesson_text{run.lesson()});
}

// Makes "step 14" and "steps 3, 5 and 8" true of the cut.
void renumber(std::string& text, step_number first, step_number last, step_number new_first) {
  constexpr std::array<std::string_view, 7> leads{"step ", "Step ", "steps ", "Steps ",
                                                  ", ",    " and ", " to "};
  constexpr const char* digits = "0123456789";
  std::size_t list_end = std::string::npos;  // of the last number after "steps"
  for (std::size_t at = 0; (at = text.find_first_of(digits, at)) != std::string::npos;) {
    const std::size_t end = std::min(text.find_first_not_of(digits, at), text.size());
    const auto lead = std::ranges::find_if(leads, [&](std::string_view each) {
      return std::string_view(text).substr(0, at).ends_with(each) &&
             (each.find("tep") == 1 || at - each.size() == list_end);
    });
    if (lead == leads.end()) {
      at = end;
      continue;
    }
    step_number step = replay::never;
    std::from_chars(text.data() + at, text.data() + end, step);
    const std::string number =
        step >= first && step <= last ? std::to_string(step - first + new_first) : "(cut away)";
    text.replace(at, end - at, number);
    at += number.size();
    if (!lead->ends_with("tep ")) list_end = at;
  }
}

}  // namespace

cut_trace cut(const replay::recording& run, step_number first, step_number last,
              const replay::lecture& notes) {
  const step_number first_noted = first;  // a note on step 0 belongs to a cut from the start
  first = std::max<step_number>(first, 1);
  log_reader reader(run);
  const replay::state& now = reader.model.now();
  reader.read_through(first - 1, [](const replay::event& /*outside*/) {});
  if (now.in_doubt()) refuse_cut(first);

  trace_writer out(run);
  const step_number opening = describe_state(reader.model, out);
  // Real time goes on from where the run's own clock stands, and not from the recording's start.
  replay::run_time origin{};
  if (opening != 0) {
    for (const replay::thread& each : now.threads) origin = std::max(origin, each.real_time);
    if (!reader.model.is_simulated()) origin -= std::min(origin, now.time);
  }
  out.switch_to(now.acting_thread);
  reader.read_through(last, [&](const replay::event& next) {
    if (replay::is_one_of<trace::thread_switched>(next)) {
      out.switch_to(now.acting_thread);
    } else if (replay::is_one_of<trace::tick>(next)) {
      const replay::run_time time = std::max(now.threads[now.acting_thread].real_time, origin);
      out.advance_to(static_cast<std::uint64_t>((time - origin).count()));
    } else if (const auto* gap = std::get_if<trace::gap>(&next)) {
      out.lose_chunks(gap->chunks);
    } else if (!replay::is_one_of<trace::state_learned>(next)) {
      out.write(next);
    }
  });
  write_ending(run, first, last, out);

  replay::lecture kept;
  kept.title = notes.title;
  for (const auto& [step, each] : notes.notes) {
    if (step < first_noted || step > last) continue;
    const step_number new_first = first_noted + opening + 1 - first;
    replay::note& moved = kept.notes[step - first_noted + new_first] = each;
    if (first == 1 && last == run.last_step()) continue;
    for (std::string* text : {&moved.text, &moved.speaker, &moved.asks.prompt, &moved.asks.why})
      renumber(*text, first_noted, last, new_first);
    for (std::string& choice : moved.asks.choices) renumber(choice, first_noted, last, new_first);
  }
  cut_trace made{replay::with_lecture(out.finish(), kept, "the cut"), opening + 1};
  if (replay::recording::from_bytes(made.bytes, "the cut").last_step() !=
      opening + last + 1 - first)
    refuse_cut(first);
  return made;
}

}  // namespace orrery::teach
