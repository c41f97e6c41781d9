// Runs the compiler, or a student's program, within limits, and if need be in isolation.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "host/process.hpp"

namespace orrery::learn {

struct confined_job {
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment{};
  std::filesystem::path folder;  // to start in; in isolation it is a small, empty one
  std::vector<std::filesystem::path> readable{};  // in isolation, besides the system and Orrery
  std::vector<std::filesystem::path> writable{};
  std::chrono::nanoseconds time_limit{};
  std::size_t megabytes = 0;
  std::size_t file_megabytes = 1;  // for each that it writes; its output and its trace are files
};

struct confined_result {
  host::exit_status exit;
  bool timed_out = false;
  std::string output;
  std::string errors;
};

// A view of the machine, made by bubblewrap, with no network and none of its users' files.
class isolation {
 public:
  // `secrets` are covered up even if they lie in a folder of the system's. Throws, with the reason,
  // where there is no isolation to be had.
  explicit isolation(const std::vector<std::filesystem::path>& secrets);

  // The words that go before the job's own.
  [[nodiscard]] std::vector<std::string> command_for(const confined_job& job) const;

 private:
  std::vector<std::string> mounts_;
};

// `walls` may be null. Throws `interrupted` if that is why it ended.
confined_result run_confined(const confined_job& job, const isolation* walls);

struct interrupted : std::runtime_error {
  interrupted() : runtime_error("interrupted") {}
};

// From now on Ctrl-C only raises a flag, so that programs are stopped and scratch folders removed.
void catch_interruptions();
bool was_interrupted();

}  // namespace orrery::learn
