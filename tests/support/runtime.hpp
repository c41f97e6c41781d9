// What tests of the runtime share: the simulated clock, a journal, and small tasks to build from.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "support/catch.hpp"

namespace orrery::testing {

using namespace std::chrono_literals;

inline const options simulated{.clock = clock::simulated};

template <class Work>
auto simulate(Work&& work) {
  return run(std::forward<Work>(work), simulated);
}

// Milliseconds on the simulated clock.
inline long elapsed() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(now().time_since_epoch()).count();
}

using journal = std::vector<std::string>;

// Writes in the journal when it is destroyed, with the time.
class farewell {
 public:
  farewell(journal& log, std::string name) : log_(&log), name_(std::move(name)) {}
  farewell(const farewell&) = delete;
  farewell& operator=(const farewell&) = delete;
  ~farewell() { log_->push_back(fmt::format("{} ends at {}", name_, elapsed())); }

 private:
  journal* log_;
  std::string name_;
};

inline task<> nap(journal& log, std::string name, duration length) {
  const farewell goodbye(log, std::move(name));
  co_await sleep_for(length);
}

// Sleeps, and however that ends, cleans up behind a shield.
inline task<> nap_and_tidy(journal& log, std::string name, duration length, duration tidying) {
  const farewell goodbye(log, std::move(name));
  result<> slept = co_await as_result(sleep_for(length));
  co_await shield(sleep_for(tidying));
  slept.value();
}

template <class T>
task<T> after(duration length, T value) {
  co_await sleep_for(length);
  co_return std::move(value);
}

template <class T = void>
task<T> fail_after(duration length, std::string message) {
  co_await sleep_for(length);
  throw std::runtime_error(message);
}

// Runs `work` as a task that is told to stop after `delay`, or before it starts if that is zero.
inline void simulate_stopped_after(duration delay, task<> work) {
  simulate(with_scope([&](scope& inside) -> task<> {
    inside.spawn(std::move(work));
    if (delay > 0s) co_await sleep_for(delay);
    inside.request_stop();
  }));
}

// The code of the std::system_error that the call throws, or none if it returns.
template <class Call>
std::error_code code_thrown_by(Call call) {
  try {
    call();
  } catch (const std::system_error& error) {
    return error.code();
  }
  return {};
}

// The message of the exception of this type that the call throws.
template <class Error = usage_error, class Call>
std::string message_thrown_by(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

// Makes the call in a child process. Gives what that wrote on standard error, if it aborted.
template <class Call>
std::string last_words_of(Call call) {
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  const pid_t child = ::fork();
  if (child == 0) {
    std::signal(SIGABRT, SIG_DFL);
    ::dup2(ends[1], STDERR_FILENO);
    call();
    ::_exit(0);
  }
  ::close(ends[1]);
  std::string words;
  for (char next = 0; ::read(ends[0], &next, 1) == 1;) words += next;
  ::close(ends[0]);
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT ? words : "it did not abort";
}

}  // namespace orrery::testing

// Says what the whole text was when the part is not in it.
#define CHECK_CONTAINS(text, part)                     \
  do {                                                 \
    const std::string& whole_text = (text);            \
    INFO(whole_text);                                  \
    CHECK(whole_text.find(part) != std::string::npos); \
  } while (false)
