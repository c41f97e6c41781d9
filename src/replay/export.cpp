// The JSON library is slow to compile, so both exports share this file.
#include "replay/export.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <type_traits>

#include "replay/findings.hpp"
#include "replay/handle.hpp"
#include "replay/names.hpp"
#include "replay/outline.hpp"
#include "replay/story.hpp"

namespace orrery::replay {
namespace {

using json = nlohmann::ordered_json;

std::string one_line(const json& value) {
  constexpr bool ascii_only = true;
  return value.dump(-1, ' ', ascii_only, json::error_handler_t::replace);
}

// Sites, labels and words are spelled out, so that a line can be read by itself.
template <class Field>
json json_of_field(const recording& run, Field field) {
  if constexpr (!std::is_enum_v<Field>) {
    return field;
  } else if constexpr (sizeof(Field) == 1) {
    return to_string(field);
  } else if (field == Field::none) {
    return nullptr;
  } else if constexpr (std::is_same_v<Field, site_id>) {
    return place_of(run, field);
  } else if constexpr (std::is_same_v<Field, label_id>) {
    return run.label(field);
  } else {
    return static_cast<std::uint64_t>(field);
  }
}

// Threads and tasks are each a "process", and every thread and every task is a "thread" in one.
class perfetto_writer {
 public:
  perfetto_writer(const recording& run, const text_sink& write)
      : run_(run), past_(run.history()), write_(write) {}

  void write_all() {
    write_("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    name_track(threads_process, 0, "process_name", "Threads");
    name_track(tasks_process, 0, "process_name", "Tasks");
    name_track(counters_process, 0, "process_name", "Counters");
    for (std::size_t index = 0; index < past_.threads.size(); ++index) write_thread(index);
    for (const auto& [id, life] : past_.tasks) write_task(life);
    write_levels();
    write_notes();
    write_("\n]}\n");
  }

 private:
  static constexpr int threads_process = 1;
  static constexpr int tasks_process = 2;
  static constexpr int counters_process = 3;

  // A reader may take a thread's number to be unique across processes, or equal to its process's.
  static std::uint64_t track_of_thread(std::size_t index) { return 10 + index; }
  [[nodiscard]] std::uint64_t track_of(task_id task) const {
    return track_of_thread(past_.threads.size()) + static_cast<std::uint64_t>(task);
  }

  // In microseconds. Many steps share one reading of the clock, so each is given a sliver of time
  // of its own, or most slices would have no width and no order.
  [[nodiscard]] double time_of(double step) const {
    const double sliver = run_.info().simulated ? 1.0 : 0.004;
    step = std::min(step, run_.last_step() + 1.0);
    const auto nanoseconds = run_.time_at(static_cast<step_number>(step)).count();
    return std::round(static_cast<double>(nanoseconds) + (step * sliver * 1e3)) / 1e3;
  }

  void emit(const json& record) {
    if (std::exchange(has_begun_, true)) write_(",\n");
    write_(one_line(record));
  }

  static json record_of(const char* phase, std::string_view name, int process,
                        std::uint64_t track) {
    return {{"ph", phase}, {"name", name}, {"cat", "orrery"}, {"pid", process}, {"tid", track}};
  }

  void name_track(int process, std::uint64_t track, const char* what, const std::string& name) {
    json record = record_of("M", what, process, track);
    record["args"] = {{"name", name}};
    emit(record);
  }

  void slice(json record, step_number begin, step_number end, json details) {
    record["ts"] = time_of(begin);
    record["dur"] = std::round((time_of(end) - time_of(begin)) * 1e3) / 1e3;
    details["step"] = begin;
    record["args"] = std::move(details);
    emit(record);
  }

  void write_thread(std::size_t index) {
    const thread_life& life = past_.threads[index];
    name_track(threads_process, track_of_thread(index), "thread_name", life.name);
    for (const work_span& span : life.spans) {
      slice(record_of("X", title_of(run_, state{}, span.task), threads_process,
                      track_of_thread(index)),
            span.begin, span.end, json::object());
    }
  }

  void write_task(const task_life& life) {
    name_track(tasks_process, track_of(life.id), "thread_name", title_of(life));
    for (auto span = life.spans.begin(); span != life.spans.end(); ++span) {
      const step_number end = span + 1 != life.spans.end() ? (span + 1)->begin : life.ended;
      if (span->state >= task_state::done) {
        instant(life.id, span->begin, to_string(span->state), life.exception);
      } else if (span->begin < end) {
        const std::string name = span->state == task_state::waiting
                                     ? fmt::format("waits: {}", run_.label(span->waiting_for))
                                     : std::string(to_string(span->state));
        slice(record_of("X", name, tasks_process, track_of(life.id)), span->begin, end,
              {{"line", place_of(run_, span->site)}});
        if (span->state == task_state::ready) write_wake(life, *span);
      }
    }
    if (life.told_to_stop != never) {
      instant(life.id, life.told_to_stop, "told to stop",
              life.drain ? past_.drains[*life.drain].title : "");
    }
  }

  // An arrow's ends lie inside their slices, since on an edge they could belong to either side.
  void write_wake(const task_life& woken, const task_span& ready) {
    const task_life* waker = past_.find(ready.woken_by.task);
    if (waker == nullptr || waker == &woken || ready.woken_by.step <= waker->started) return;
    json start = record_of("s", "wakes", tasks_process, track_of(waker->id));
    json finish = record_of("f", "wakes", tasks_process, track_of(woken.id));
    start["id"] = finish["id"] = ++arrows_;
    start["ts"] = time_of(ready.woken_by.step - 0.5);
    finish["ts"] = time_of(ready.begin + 0.5);
    finish["bp"] = "e";
    emit(start);
    emit(finish);
  }

  void instant(task_id task, step_number step, std::string_view name, const std::string& text) {
    const bool has_track = past_.find(task) != nullptr;
    json record = has_track ? record_of("i", name, tasks_process, track_of(task))
                            : record_of("i", name, threads_process, track_of_thread(0));
    record["s"] = "t";
    record["ts"] = time_of(step);
    record["args"] = {{"step", step}, {"text", text}};
    emit(record);
  }

  void count(const std::string& name, step_number step, const json& values) {
    json record = record_of("C", name, counters_process, 0);
    record["ts"] = time_of(step);
    record["args"] = values;
    emit(record);
  }

  void write_levels() {
    std::vector<const task_life*> everyone;
    everyone.reserve(past_.tasks.size());
    for (const auto& [id, life] : past_.tasks) everyone.push_back(&life);
    for (const head_count& heads : head_counts_of(everyone))
      count("tasks", heads.begin, {{"ready", heads.ready}, {"waiting", heads.waiting}});

    for (playback steps(run_); !steps.at_end();) {
      object_id changed{};
      steps.advance([&](const state& /*before*/, const event& next, bool /*is_step*/) {
        handle(
            next, [&](const trace::item_sent& e) { changed = e.channel; },
            [&](const trace::item_received& e) { changed = e.channel; },
            [&](const trace::permit_taken& e) { changed = e.object; },
            [&](const trace::permit_returned& e) { changed = e.object; },
            [&](const trace::buffer_moved& e) { changed = e.pool; },
            [&](const trace::operation_started& e) { changed = e.set; },
            [&](const trace::slot_freed& e) { changed = e.set; });
      });
      const object* counted = steps.now().find(changed);
      if (counted == nullptr) continue;
      const bool counts_free = counted->kind == object_kind::mutex ||
                               counted->kind == object_kind::semaphore ||
                               counted->kind == object_kind::buffer_pool;
      count(fmt::format("{} #{}", title_of(run_, *counted), static_cast<std::uint64_t>(changed)),
            steps.now().step, {{counts_free ? "free" : "held", counted->level}});
    }
  }

  void write_notes() {
    for (const text_entry& each : past_.output) instant(each.task, each.step, "print", each.text);
    for (const text_entry& each : past_.marks) instant(each.task, each.step, "mark", each.text);
    for (const auto& [name, values] : past_.watches) {
      for (const text_entry& each : values) {
        const json value = json::parse(each.text, nullptr, false);
        if (value.is_number()) {
          count(name, each.step, {{"watched", value}});
        } else {
          instant(each.task, each.step, name, each.text);
        }
      }
    }
    for (const step_number gap : past_.gaps) instant({}, gap, "gap", "Events were lost here.");
    for (const finding& each : findings_of(run_))
      instant(each.task, each.step, advice_for(each.kind).kind, each.message);
  }

  const recording& run_;
  const history& past_;
  const text_sink& write_;
  std::uint64_t arrows_ = 0;
  bool has_begun_ = false;
};

}  // namespace

void export_json_lines(const recording& run, const text_sink& write) {
  write(one_line({{"event", "trace"},
                  {"format", run.info().format},
                  {"steps", run.last_step()},
                  {"clock", run.info().simulated ? "simulated" : "real"},
                  {"complete", run.complete()}}) +
        '\n');
  each_step(run, [&](const state& before, const event& next) {
    json fields = json::object();
    each_field_of(next, [&](trace::text name, trace::text /*type*/, auto field) {
      fields[std::string(name)] = json_of_field(run, field);
    });
    const step_number step = before.step + 1;
    const task* actor = before.acting_task();
    write(one_line({{"event", name_of_event(next)},
                    {"step", step},
                    {"time_ns", run.time_at(step).count()},
                    {"thread", before.acting_thread},
                    {"actor", json_of_field(run, actor != nullptr ? actor->id : task_id::none)},
                    {"fields", std::move(fields)},
                    {"notable", run.is_notable(step)},
                    {"sentence", sentence_for(run, before, next)}}) +
          '\n');
  });
}

void export_perfetto(const recording& run, const text_sink& write) {
  perfetto_writer(run, write).write_all();
}

}  // namespace orrery::replay
