#include "replay/search.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "replay/outline.hpp"

namespace orrery::replay {

search::search(const recording& run, std::string words)
    : run_(&run), words_(std::move(words)), reader_(run) {
  step_number step = 0;
  const char* const end = words_.data() + words_.size();
  const auto [rest, error] = std::from_chars(words_.data(), end, step);
  if (error == std::errc{} && rest == end && step <= run.last_step()) {
    matches_.push_back({"Go to step " + with_commas(step), step, {}, {}});
  }
  // Names leave room for sentences.
  const auto add = [&](match named) {
    if (matches_.size() < most_matches / 2 && contains_in_either_case(named.text, words_)) {
      matches_.push_back(std::move(named));
    }
  };
  for (const auto& [id, life] : run.history().tasks) add({title_of(life), life.started, id, {}});
  for (const auto& [id, life] : run.history().objects) add({life.name, life.opened, {}, id});
}

bool contains_in_either_case(std::string_view text, std::string_view words) {
  const auto alike = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  return std::search(text.begin(), text.end(), words.begin(), words.end(), alike) != text.end();
}

bool search::finished() const {
  return is_full() || reader_.step() == run_->last_step();
}

void search::read_on(step_number steps) {
  for (; steps > 0 && !finished(); --steps) {
    reader_.seek(reader_.step() + 1);
    if (contains_in_either_case(reader_.sentence(), words_))
      matches_.push_back({reader_.sentence(), reader_.step(), {}, {}});
  }
}

}  // namespace orrery::replay
