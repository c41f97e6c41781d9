#include "with_tokio.hpp"

#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <string>

#include "host/process.hpp"

namespace bench {

bool has_tokio() {
  return std::filesystem::exists(ORRERY_WITH_TOKIO);
}

double nanoseconds_with_tokio(const char* workload, std::uint64_t items) {
  orrery::host::process peer(
      {.arguments = {ORRERY_WITH_TOKIO, workload, std::to_string(items)}, .capture = true});
  peer.wait();
  std::uint64_t done = 0;
  double nanoseconds = 0;
  std::istringstream(peer.output()) >> done >> nanoseconds;
  if (done != items) throw std::logic_error("Tokio's side did not do its work: " + peer.errors());
  return nanoseconds / static_cast<double>(items);
}

}  // namespace bench
