// The sentence for each kind of step. The story_*.cpp files each tell one family of events.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "replay/event.hpp"
#include "replay/names.hpp"
#include "replay/recording.hpp"

namespace orrery::replay {

class narrator {
 public:
  // While a recording is being indexed it can't be known which names will stay unique.
  enum class numbering : std::uint8_t { where_needed, always };

  narrator(const recording& run, const state& before, numbering numbers)
      : run_(run), now_(before), numbers_(numbers) {}

  // One for each step of the table: a step with no sentence does not link.
#define ORRERY_DECLARE_SENTENCE(code, title, summary, fields) \
  [[nodiscard]] std::string tell(const trace::title& e) const;
#define ORRERY_NO_SENTENCE(code, title, summary, fields)
  ORRERY_EVENTS(ORRERY_DECLARE_SENTENCE, ORRERY_NO_SENTENCE, ORRERY_NO_FIELD)

  [[nodiscard]] std::string stop_phrase(const trace::object_stopping& e) const;
  [[nodiscard]] std::string stop_phrase(const trace::operation_cancelling& e) const;
  [[nodiscard]] std::string stop_phrase(const trace::task_told_to_stop& e) const;

 private:
  [[nodiscard]] static std::string capitalized(std::string text);
  [[nodiscard]] std::string who(task_id id) const;
  [[nodiscard]] std::string actor() const;
  [[nodiscard]] std::string actor_or_owner(operation_id id) const;
  [[nodiscard]] std::string innermost_frame() const;
  [[nodiscard]] std::string what(object_id id) const { return title_of(run_, now_, id); }
  [[nodiscard]] std::string what(operation_id id) const;
  [[nodiscard]] std::string at(site_id site) const;
  [[nodiscard]] std::string how_it_ends(const operation& op, const trace::operation_ended& e) const;

  const recording& run_;
  const state& now_;
  numbering numbers_;
};

}  // namespace orrery::replay
