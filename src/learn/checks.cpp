#include "learn/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cli/text.hpp"
#include "replay/names.hpp"
#include "replay/playback.hpp"

namespace orrery::learn {
namespace {

using replay::step_number;

std::string to_string(const bounds& allowed) {
  if (allowed.least == allowed.most) return fmt::to_string(allowed.least);
  if (std::isinf(allowed.most)) return fmt::format("at least {}", allowed.least);
  if (allowed.least == 0) return fmt::format("at most {}", allowed.most);
  return fmt::format("from {} to {}", allowed.least, allowed.most);
}

std::string_view without_trailing_space(std::string_view line) {
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

std::string in_quotes(std::string_view line) {
  constexpr std::size_t longest = 200;
  return '"' + replay::printable(line.substr(0, longest)) +
         (line.size() > longest ? "...\"" : "\"");
}

class examiner {
 public:
  examiner(const replay::recording& run, const std::string& output) : run_(run) {
    for (const auto line : cli::lines_of(output)) printed_.push_back(without_trailing_space(line));
  }

  [[nodiscard]] std::vector<step_number> steps_like(const step_pattern& pattern) const {
    std::vector<step_number> steps;
    each_step(run_, [&](const replay::state& before, const replay::event& step) {
      if (pattern.matches(run_, before, step)) steps.push_back(before.step + 1);
    });
    return steps;
  }

  std::optional<problem> operator()(const output_rule& wanted) const {
    std::vector<std::string_view> due;
    due.reserve(wanted.lines.size());
    for (const auto& line : wanted.lines) due.push_back(without_trailing_space(line));

    for (std::size_t index = 0; index < printed_.size(); ++index) {
      const auto match = std::ranges::find(due, printed_[index]);
      if (match != due.end() && (wanted.in_any_order || match == due.begin())) {
        due.erase(match);
        continue;
      }
      const std::string instead = due.empty() || wanted.in_any_order
                                      ? "which should not be there"
                                      : "and should be " + in_quotes(due.front());
      return problem{fmt::format("Line {} of the output is {}, {}.", index + 1,
                                 in_quotes(printed_[index]), instead),
                     step_of_line(index)};
    }
    if (due.empty()) return std::nullopt;
    return problem{fmt::format("It never prints {}.", in_quotes(due.front())), run_.last_step()};
  }

  std::optional<problem> operator()(const seconds_rule& wanted) const {
    const replay::run_time length = run_.time_at(run_.last_step());
    const bool is_late =
        !std::isinf(wanted.allowed.most) && length > cli::from_seconds(wanted.allowed.most);
    if (!is_late && length >= cli::from_seconds(wanted.allowed.least)) return std::nullopt;
    return problem{
        fmt::format("It takes {} s, and should take {} s.",
                    std::chrono::duration<double>(length).count(), to_string(wanted.allowed)),
        is_late ? run_.step_at(cli::from_seconds(wanted.allowed.most)) : run_.last_step()};
  }

  std::optional<problem> operator()(const count_rule& wanted) const {
    const auto steps = steps_like(wanted.steps);
    const auto count = static_cast<double>(steps.size());
    if (count >= wanted.allowed.least && count <= wanted.allowed.most) return std::nullopt;
    step_number step = steps.empty() ? run_.last_step() : steps.back();
    if (count > wanted.allowed.most) step = steps[static_cast<std::size_t>(wanted.allowed.most)];
    return problem{fmt::format("The trace has {} of that kind, and should have {}.",
                               replay::count_of(steps.size(), "step"), to_string(wanted.allowed)),
                   step};
  }

  std::optional<problem> operator()(const at_once_rule& wanted) const {
    std::set<trace::operation_id> active;
    std::size_t peak = 0;
    step_number peak_step = run_.last_step();
    each_step(run_, [&](const replay::state& before, const replay::event& step) {
      if (const auto* ended = std::get_if<trace::operation_ended>(&step)) {
        active.erase(ended->operation);
      } else if (wanted.starts.matches(run_, before, step)) {
        active.insert(std::get<trace::operation_started>(step).operation);
        if (active.size() <= peak) return;
        peak = active.size();
        peak_step = before.step + 1;
      }
    });
    const auto count = static_cast<double>(peak);
    if (count >= wanted.allowed.least && count <= wanted.allowed.most) return std::nullopt;
    return problem{fmt::format("The most that are under way at once is {}, and should be {}.", peak,
                               to_string(wanted.allowed)),
                   peak_step};
  }

  std::optional<problem> operator()(const order_rule& wanted) const {
    const auto firsts = steps_like(wanted.first);
    const auto thens = steps_like(wanted.then);
    if (thens.empty()) return problem{"The later of the two never happens.", run_.last_step()};
    if (firsts.empty()) return problem{"The earlier of the two never happens.", thens.front()};
    if (firsts.front() < thens.front()) return std::nullopt;
    return problem{
        fmt::format("Step {} should have come after step {}.", thens.front(), firsts.front()),
        thens.front()};
  }

 private:
  // A line that went round print(), as by std::cout, has no step.
  [[nodiscard]] step_number step_of_line(std::size_t index) const {
    const std::string_view line = printed_[index];
    auto earlier =
        std::count(printed_.begin(), printed_.begin() + static_cast<std::ptrdiff_t>(index), line);
    for (const replay::text_entry& entry : run_.history().output) {
      if (without_trailing_space(entry.text) == line && earlier-- == 0) return entry.step;
    }
    return run_.last_step();
  }

  const replay::recording& run_;
  std::vector<std::string_view> printed_;
};

}  // namespace

std::optional<problem> apply(const check& asked, const replay::recording& run,
                             const std::string& output) {
  const examiner examine(run, output);
  auto found = std::visit(examine, asked.rule);
  if (found && asked.look_at) {
    if (const auto steps = examine.steps_like(*asked.look_at); !steps.empty())
      found->step = steps.front();
  }
  return found;
}

}  // namespace orrery::learn
