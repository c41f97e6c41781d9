// A live process on this machine. A thread reads what has come of its trace, again and again.
//
// Reading it all each time keeps one reader for files and processes alike, and what is kept is
// small.
#pragma once

#include <mutex>
#include <thread>

#include "attach/link.hpp"
#include "attach/source_folder.hpp"
#include "live_process.hpp"

namespace orrery::visualizer {

class attached_process final : public live_process {
 public:
  // Throws std::runtime_error, which names the cause.
  attached_process(int id, bool control, attach::source_folder sources);

  [[nodiscard]] std::string name() const override;
  [[nodiscard]] bool takes_orders() const override { return takes_orders_; }
  [[nodiscard]] live_status status() const override;
  [[nodiscard]] bool has_edition() const override;
  live_edition take_edition() override;
  void dispose_of(std::unique_ptr<reading> old) override;
  void order(verb action, std::uint64_t number, std::string_view file) override;
  std::string save(const std::string& trace) override;

 private:
  live_edition read_edition();
  void keep_reading(const std::stop_token& stop);

  int id_;
  std::string program_;
  bool takes_orders_;
  attach::link link_;
  attach::source_folder sources_;
  attach::link_state last_read_;

  mutable std::mutex mutex_;
  live_edition ready_;
  std::uint64_t orders_ = 0;
  std::unique_ptr<reading> old_;
  std::jthread reader_;
};

}  // namespace orrery::visualizer
