// The installed lessons, recorded by the `orrery` command, and the user's list of recent traces.
#pragma once

#include <filesystem>
#include <optional>

#include "host/process.hpp"
#include "library.hpp"

namespace orrery::visualizer {

class desktop_library final : public library {
 public:
  [[nodiscard]] std::vector<lesson_entry> lessons() const override;
  [[nodiscard]] std::vector<std::string> recent_traces() const override;
  void remember(const std::string& trace) override;
  void begin_recording(const lesson_entry& lesson) override;
  std::optional<recorded_lesson> finished_recording() override;
  void cancel_recording() override { recorder_.reset(); }

 private:
  std::optional<host::process> recorder_;
  std::filesystem::path trace_;
  std::string failure_;  // to start the recorder
};

}  // namespace orrery::visualizer
