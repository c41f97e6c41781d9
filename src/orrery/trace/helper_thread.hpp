// Threads that tracing starts behind the program's back, and that must therefore not be felt.
#pragma once

#include <functional>
#include <thread>

namespace orrery::trace {

// The thread blocks every signal, so it never takes one that the program waits for. It is not
// joinable if it can't be started.
std::thread start_helper_thread(std::function<void()> body) noexcept;

// False in a forked child under ThreadSanitizer, which would end the process for starting one.
bool may_start_helper_threads() noexcept;

}  // namespace orrery::trace
