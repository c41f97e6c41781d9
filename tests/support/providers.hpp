// Providers for the tests of the driver protocol, written as a user would write them.
#pragma once

#include <unistd.h>

#include <orrery/orrery.hpp>
#include <thread>

namespace orrery::testing {

// Sends a request, and then receives the response.
class exchange final : public composite<int> {
 public:
  exchange(channel<int>& requests, channel<int>& responses, int request)
      : requests_(&requests), responses_(&responses), request_(request) {}

  [[nodiscard]] const char* label() const noexcept override { return "exchange"; }

 private:
  void advance(wake why) override {
    if (why == wake::start) {
      continue_after(sending_, requests_->send(request_));
    } else if (sending_.is_terminal()) {
      sending_.finish();
      continue_after(receiving_, responses_->receive());
    } else {
      succeed(receiving_.finish());
    }
  }

  channel<int>* requests_;
  channel<int>* responses_;
  int request_;
  child<channel<int>::send_operation> sending_;
  child<channel<int>::receive_operation> receiving_;
};

// Succeeds when the descriptor is ready.
class ready_for final : public operation<> {
 public:
  ready_for(int descriptor, readiness condition) : descriptor_(descriptor), condition_(condition) {}

  [[nodiscard]] const char* label() const noexcept override { return "readiness"; }

 private:
  void drive(wake why) override {
    if (why == wake::start) {
      arm(descriptor_, condition_);
    } else {
      succeed();
    }
  }

  int descriptor_;
  readiness condition_;
};

// Lends `memory` to another thread, as a file request lends a buffer to the kernel.
class slow_write final : public operation<> {
 public:
  explicit slow_write(int& memory) : memory_(&memory) {}
  [[nodiscard]] const char* label() const noexcept override { return "slow write"; }

 private:
  void drive(wake why) override {
    if (why == wake::outside) {
      succeed();
      return;
    }
    arm(outside::work);
    device_ = std::jthread([this] {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      *memory_ = 1;
      wake_from_outside();
    });
  }

  int* memory_;
  std::jthread device_;
};

struct pipe_ends {
  pipe_ends() {
    std::array<int, 2> ends{-1, -1};
    if (::pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category());
    reading = ends[0];
    writing = ends[1];
  }
  pipe_ends(const pipe_ends&) = delete;
  pipe_ends& operator=(const pipe_ends&) = delete;
  ~pipe_ends() {
    ::close(reading);
    ::close(writing);
  }

  [[nodiscard]] bool write_byte() const { return ::write(writing, "x", 1) == 1; }

  int reading = -1;
  int writing = -1;
};

}  // namespace orrery::testing
