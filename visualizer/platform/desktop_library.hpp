// The installed lessons, recorded by the `orrery` command, the user's list of recent traces, and
// the processes of this machine.
#pragma once

#include <filesystem>
#include <optional>

#include "attach/source_folder.hpp"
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
  [[nodiscard]] std::vector<process_entry> processes() const override;
  std::unique_ptr<live_process> attach_to(int process, bool control) override;
  void add_sources(replay::recording& run) const override {
    attach::source_folder(sources).add_to(run);
  }

  attach::source_folder sources;

  saved_trace save_notes(const saved_trace& into, const replay::lecture& notes) override;
  saved_trace save_copy(const std::string& near, const replay::recording& run,
                        const replay::lecture& notes) override;

 private:
  std::optional<host::process> recorder_;
  std::filesystem::path trace_;
  std::string failure_;  // to start the recorder
};

}  // namespace orrery::visualizer
