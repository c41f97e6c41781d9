#include "host/foreground.hpp"

#include <atomic>

namespace orrery::host {
namespace {

std::atomic<pid_t> relay_target = 0;
std::atomic<int> last_signal = 0;

void relay(int signal, siginfo_t* origin, void* /*context*/) {
  last_signal = signal;
  // The terminal sends its signals to the program too, and a second Ctrl-C often means "at once".
  const pid_t target = relay_target;
  if (target != 0 && origin->si_code != SI_KERNEL) kill(target, signal);
}

}  // namespace

foreground_process::handlers::handlers() {
  last_signal = 0;
  struct sigaction action{};
  action.sa_sigaction = relay;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (std::size_t i = 0; i < relayed.size(); ++i) {
    sigaction(relayed[i], nullptr, &previous_[i]);
    // A signal that is ignored, as under nohup, stays ignored for the program.
    if (previous_[i].sa_handler != SIG_IGN) sigaction(relayed[i], &action, nullptr);
  }
}

foreground_process::handlers::~handlers() {
  relay_target = 0;
  for (std::size_t i = 0; i < relayed.size(); ++i) sigaction(relayed[i], &previous_[i], nullptr);
}

foreground_process::foreground_process(const command& to_run) : program_(to_run) {
  const int came_early = last_signal;
  relay_target = program_.id();
  if (came_early != 0) program_.send_signal(came_early);
}

int foreground_process::interruption() {
  return last_signal;
}

}  // namespace orrery::host
