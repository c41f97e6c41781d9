# Most of the time that a small source file takes goes into reading the same large headers again.
#
# The library's own headers are left out, so that editing one recompiles only what includes it.
function(orrery_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <chrono> <functional> <map> <memory> <mutex> <optional> <string> <unordered_map>
    <variant> <vector> <fmt/format.h> ${ARGN})
endfunction()
