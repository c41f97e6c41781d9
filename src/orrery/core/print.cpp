#include "orrery/core/print.hpp"

#include <cstdio>

#include "orrery/core/task_picker.hpp"
#include "orrery/trace/record.hpp"

namespace orrery {

void detail::print_line(std::string line, std::source_location site) {
  if (trace::is_on()) {
    trace::read_clock();
    trace::record(trace::printed{line, trace::site_of(site)});
    if (task_picker::is_imposed()) return;  // explore() runs the program many times over
  }
  // One write, so that threads' lines don't mix, and flushed, so that a crash loses none.
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fflush(stdout);
}

void detail::record_watch(std::string_view name, std::string_view value,
                          std::source_location site) {
  trace::read_clock();
  trace::record(trace::watched{name, value, trace::site_of(site)});
}

void mark(std::string_view note, std::source_location site) {
  if (!trace::is_on()) return;
  trace::read_clock();
  trace::record(trace::marked{note, trace::site_of(site)});
}

}  // namespace orrery
