// One viewer's connection, on the listener's thread. Nothing here ever blocks.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "orrery/trace/wire.hpp"

namespace orrery::trace {

class guest {
 public:
  using clock = std::chrono::steady_clock;

  // The socket stays the caller's.
  explicit guest(int socket) : socket_(socket) {}

  // The next request, if a whole one has come. Anything that is not a request ends the visit.
  std::optional<wire::request> hear();

  void tell(const wire::message& head, std::string_view body = {});
  void queue(std::shared_ptr<const std::string> messages);
  void send_what_fits();

  // Says why, and ends the visit.
  void refuse(std::string_view reason);

  [[nodiscard]] std::size_t queued() const { return queued_; }
  [[nodiscard]] bool is_silent() const { return clock::now() - last_heard_ > wire::patience; }

  bool has_left = false;
  bool is_watching = false;
  bool wants_control = false;
  bool is_behind = false;  // events were dropped, and it gets none until it has caught up
  bool has_missed_recording = false;  // another has begun, and it has yet to be told
  std::uint64_t first_roll = 0;       // whoever has answered this one has described itself to it
  std::uint64_t orders = 0;
  std::string last_status;

 private:
  int socket_;
  clock::time_point last_heard_ = clock::now();
  wire::request request_;
  std::size_t heard_ = 0;  // bytes of it

  std::deque<std::shared_ptr<const std::string>> queue_;
  std::size_t sent_ = 0;  // bytes of the first
  std::size_t queued_ = 0;
};

}  // namespace orrery::trace
