#include "exploring.hpp"

#include <nlohmann/json.hpp>
#include <orrery/explore.hpp>

#include "explored.hpp"
#include "host/files.hpp"
#include "host/process.hpp"

namespace bench::exploring {

std::uint64_t by_function(std::uint64_t schedules) {
  return orrery::explore(run_bank, {.runs = schedules}).runs;
}

std::uint64_t by_command(std::uint64_t schedules) {
  const orrery::host::temporary_folder traces;
  orrery::host::process search(
      {.arguments = {ORRERY_COMMAND, "explore", "--json", "--runs", std::to_string(schedules), "-o",
                     traces.path(), "--", ORRERY_EXPLORED},
       .capture = true});
  search.wait();
  return nlohmann::json::parse(search.output()).at("runs");
}

}  // namespace bench::exploring
