#include "traces.hpp"

#include <stdexcept>

#include "replay/appendix.hpp"
#include "support/programs.hpp"

namespace orrery::testing {

std::string trace_of(const std::string& sample) {
  static const temporary_folder folder;
  const std::string trace = folder / (sample + ".orr");
  if (std::filesystem::exists(trace)) return trace;
  const program_result recorded =
      run_program({.arguments = {build_folder() / "tests/visualizer_samples", sample},
                   .environment = {{"ORRERY_TRACE", trace}, {"ORRERY_CLOCK", "simulated"}}});
  if (!recorded.exit.succeeded()) throw std::runtime_error(recorded.errors);

  std::map<std::string, std::string> sources;
  for (const std::string& path : replay::recording::open(trace).source_paths()) {
    if (path.ends_with("samples.cpp")) {
      sources[path] = read_file(source_folder() / "tests/visualizer/samples.cpp");
    }
  }
  replay::append_to_trace(trace, sources, {});
  return trace;
}

replay::step_number step_that_says(const replay::recording& run, std::string_view words) {
  replay::cursor reader(run);
  while (reader.step() < run.last_step()) {
    reader.seek(reader.step() + 1);
    if (reader.sentence().find(words) != std::string::npos) return reader.step();
  }
  throw std::runtime_error("no step says " + std::string(words));
}

}  // namespace orrery::testing
