#include "replay/recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "replay/appendix.hpp"
#include "replay/chunks.hpp"
#include "replay/indexer.hpp"
#include "replay/lookup.hpp"
#include "replay/merge.hpp"
#include "replay/names.hpp"
#include "replay/story.hpp"

namespace orrery::replay {

std::string describe(const stuck_scheduler& stuck) {
  const std::string length = format_duration(stuck.length);
  if (stuck.place.empty()) {
    return fmt::format("Stuck: {} has not answered for {}, and is in no task's turn.",
                       stuck.scheduler, length);
  }
  return fmt::format(
      "Stuck: {} last resumed at {}, and has held {} for at least {} without a wait.",
      stuck.function.empty() ? "a lambda" : stuck.function, stuck.place, stuck.scheduler, length);
}

recording recording::open(const std::string& path) {
  return from_bytes(read_trace_file(path), path);
}

recording recording::from_bytes(std::string_view bytes, const std::string& name) {
  const chunked_file file = split_into_chunks(bytes, name);
  recording run;
  run.info_.format = file.format;
  run.info_.cut = file.cut;
  indexer index(run);
  try {
    merge_events(file, [&index](const event& next) { index.add(next); });
  } catch (const trace_error& limit) {
    throw trace_error(fmt::format("can't open {}: {}.", printable(name), limit.what()));
  }
  run.info_.fingerprint = fingerprint_of(bytes);
  run.lecture_ = read_lecture(file, run.last_step());
  run.lesson_ = read_lesson(file);
  return run;
}

step_number recording::last_step() const {
  return static_cast<step_number>(notable_.size() - 1);
}

bool recording::complete() const {
  return info_.ending == trace::ending::program_ended && !info_.cut && history_.gaps.empty() &&
         !info_.begins_late;
}

std::string recording::caveat() const {
  constexpr trace::number abort_signal = 6;
  std::vector<std::string> parts;
  parts.reserve(info_.stuck.size());
  for (const stuck_scheduler& each : info_.stuck) parts.push_back(describe(each));
  if (info_.begins_late)
    parts.emplace_back("The trace begins in mid-run: what came before is unknown.");
  if (!history_.gaps.empty()) {
    parts.push_back(fmt::format("{}: it has {}, the first at step {}.",
                                info_.begins_late ? "Events were lost" : "The trace is damaged",
                                count_of(history_.gaps.size(), "gap"), history_.gaps.front()));
  }
  if (!lecture_.trouble.empty()) parts.push_back(lecture_.trouble);
  const auto stops = [&](std::string_view why) {
    parts.push_back(fmt::format("The trace stops at step {}: {}.", last_step(), why));
  };
  if (info_.cut) {
    stops("the file is cut short");
  } else if (info_.ending == trace::ending::size_limit) {
    stops("it reached its size limit, which ORRERY_TRACE_LIMIT sets");
  } else if (info_.ending == trace::ending::write_failed) {
    stops("the program could not write any more of it");
  } else if (info_.ending == trace::ending::ran_on) {
    stops("the program was still running");
  } else if (!info_.ending && info_.exit && info_.exit->signal == abort_signal) {
    stops("the program aborted, on an exception that nothing caught or on a broken rule");
  } else if (!info_.ending && info_.exit && info_.exit->signal != 0) {
    stops(fmt::format("the program was ended by signal {}", info_.exit->signal));
  } else if (!info_.ending) {
    stops("the program died or is still running, or the file is cut short");
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

const site* recording::find(site_id id) const {
  return lookup(sites_, id);
}

std::string_view recording::label(label_id id) const {
  const std::string* name = lookup(labels_, id);
  return name != nullptr ? std::string_view(*name) : "operation";
}

std::vector<std::string> recording::source_paths() const {
  std::set<std::string> paths;
  for (const auto& [id, each] : sites_) paths.insert(each.file);
  return {paths.begin(), paths.end()};
}

run_time recording::time_at(step_number step) const {
  const auto after = std::partition_point(times_.begin(), times_.end(),
                                          [step](const time_change& c) { return c.step <= step; });
  return std::prev(after)->time;
}

step_number recording::step_at(run_time time) const {
  const auto after = std::partition_point(times_.begin(), times_.end(),
                                          [time](const time_change& c) { return c.time <= time; });
  if (after == times_.begin()) return 0;
  return after == times_.end() ? last_step() : after->step - 1;
}

bool recording::is_notable(step_number step) const {
  return step < notable_.size() && notable_[step];
}

step_number recording::next_notable(step_number after) const {
  if (after >= last_step()) return last_step();
  step_number step = after + 1;
  while (step < last_step() && !notable_[step]) ++step;
  return step;
}

step_number recording::previous_notable(step_number before) const {
  step_number step = std::min(before, last_step() + 1);
  if (step > 0) --step;
  while (!notable_[step]) --step;  // step 0 is notable
  return step;
}

cursor::cursor(const recording& run) : run_(&run), sentence_(opening_sentence) {}

void cursor::seek(step_number step) {
  const step_number target = std::min(step, run_->last_step());
  if (target == this->step()) return;

  // The sentence is told from the state before its step, so start from strictly before the target.
  const auto& checkpoints = run_->checkpoints_;
  const auto& nearest = *std::prev(
      std::partition_point(std::next(checkpoints.begin()), checkpoints.end(),
                           [target](const auto& each) { return each.model.now().step < target; }));
  if (target < this->step() || nearest.model.now().step > this->step() + nearest.model.weight()) {
    position_ = nearest;
    sentence_ = opening_sentence;
    site_ = {};
  }
  while (this->step() < target) advance(this->step() + 1 == target);
}

void cursor::advance(bool narrate) {
  std::string_view rest = std::string_view(run_->log_).substr(position_.offset);
  const event next = decode(rest, position_.recent);
  position_.offset = run_->log_.size() - rest.size();
  if (narrate && position_.model.is_step(next)) {
    sentence_ = sentence_for(*run_, state(), next);
    site_ = site_of(state(), next);
  }
  position_.model.apply(next);
}

}  // namespace orrery::replay
