// Lets viewers attach to this process.
#pragma once

namespace orrery::trace {

// Starts the thread that serves viewers, the first time that it is called. Under ORRERY_LIVE=wait,
// it returns only once a viewer has come. A failure costs one line on standard error.
void listen_for_viewers() noexcept;

}  // namespace orrery::trace
