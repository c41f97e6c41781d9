// The words that trace events are made of: identities, states and reasons.
//
// The runtime uses these same enumerations for its own state, so the runtime, the trace and the
// tools cannot come to mean different things by one word.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>

namespace orrery::trace {

enum class task_id : std::uint64_t { none };       // one call of a task function
enum class operation_id : std::uint64_t { none };  // one started operation
enum class object_id : std::uint64_t { none };     // a scheduler, scope, set, channel, lock or pool
enum class site_id : std::uint32_t { none };       // a line of source
enum class label_id : std::uint32_t { none };      // what kind of operation: "timer", "receive"

// Spells out the values of an enumeration, for the reader's range check, for JSON and for the docs.
template <class Enum>
struct words;

// Values are stored in traces by position: add new ones at the end.
#define ORRERY_WORD_VALUE(word) word,
#define ORRERY_WORD_TEXT(word) #word,
#define ORRERY_ENUM(name, LIST)                                         \
  enum class name : std::uint8_t { LIST(ORRERY_WORD_VALUE) };           \
  template <>                                                           \
  struct words<name> {                                                  \
    static constexpr std::string_view all[] = {LIST(ORRERY_WORD_TEXT)}; \
  };                                                                    \
  constexpr std::string_view to_string(name value) {                    \
    return words<name>::all[static_cast<std::size_t>(value)];           \
  }

// clang-format off
#define ORRERY_TASK_STATES(X) X(created) X(ready) X(running) X(waiting) X(done) X(failed) X(cancelled)
ORRERY_ENUM(task_state, ORRERY_TASK_STATES)

#define ORRERY_OUTCOMES(X) X(pending) X(succeeded) X(failed) X(cancelled)
ORRERY_ENUM(outcome, ORRERY_OUTCOMES)

#define ORRERY_TASK_ROLES(X)                                                     \
  X(root)   /* started on a scheduler, with no task above it */                  \
  X(body)   /* the body of a with_scope */                                       \
  X(child)  /* spawned into a scope */                                           \
  X(branch) /* handed to when_all, race, with_timeout, shield or with_stop */
ORRERY_ENUM(task_role, ORRERY_TASK_ROLES)

#define ORRERY_STOP_REASONS(X)                                                   \
  X(none)                                                                        \
  X(asked)      /* the program called request_stop, cancel or drain */           \
  X(inherited)  /* whatever owns this was itself told to stop */                 \
  X(failure)    /* a sibling ended with an exception */                          \
  X(timeout)                                                                     \
  X(lost_race)                                                                   \
  X(stop_token)                                                                  \
  X(abandoned)  /* its holder or its future was destroyed */                     \
  X(deadlock)                                                                    \
  X(shutdown)
ORRERY_ENUM(stop_reason, ORRERY_STOP_REASONS)

// What an operation has armed: the thing that will give it its next step.
#define ORRERY_SOURCES(X)                                                        \
  X(none)                                                                        \
  X(deadline)                                                                    \
  X(queue)    /* its turn in a wait queue */                                     \
  X(outside)  /* another thread, or another loop */                              \
  X(child)    /* a hidden child */                                               \
  X(readable)                                                                    \
  X(writable)                                                                    \
  X(kernel)   /* a request that it has taken, with the memory for it */
ORRERY_ENUM(source, ORRERY_SOURCES)

#define ORRERY_OBJECT_KINDS(X)                                                   \
  X(scheduler) X(scope) X(async_scope) X(set) X(channel) X(shared_channel)       \
  X(mutex) X(semaphore) X(event) X(buffer_pool)                                  \
  X(socket) X(connection) X(tls_stream) X(listener) X(datagram_socket)           \
  X(file) X(watcher) X(signal_set)
ORRERY_ENUM(object_kind, ORRERY_OBJECT_KINDS)

#define ORRERY_SLOT_RELEASES(X) X(finished) X(consumed) X(abandoned)
ORRERY_ENUM(slot_release, ORRERY_SLOT_RELEASES)

#define ORRERY_BUFFER_PLACES(X) X(pool) X(task) X(operation) X(channel) X(kernel)
ORRERY_ENUM(buffer_place, ORRERY_BUFFER_PLACES)

#define ORRERY_DIRECTIONS(X) X(receive) X(send)
ORRERY_ENUM(direction, ORRERY_DIRECTIONS)

#define ORRERY_DIRECTION_STATES(X) X(open) X(finished) X(broken)
ORRERY_ENUM(direction_state, ORRERY_DIRECTION_STATES)

#define ORRERY_LEASE_CHANGES(X) X(queued) X(granted) X(released)
ORRERY_ENUM(lease_change, ORRERY_LEASE_CHANGES)

#define ORRERY_SECURITIES(X) X(plain) X(handshaking) X(secure) X(failed)
ORRERY_ENUM(security, ORRERY_SECURITIES)

#define ORRERY_THREAD_ROLES(X) X(plain) X(pool_worker) X(watchdog)
ORRERY_ENUM(thread_role, ORRERY_THREAD_ROLES)

#define ORRERY_ENDINGS(X) X(program_ended) X(size_limit) X(write_failed) X(ran_on)
ORRERY_ENUM(ending, ORRERY_ENDINGS)

#define ORRERY_BREAK_CAUSES(X) X(none) X(line) X(task) X(cancellation) X(exception) X(full_set)
ORRERY_ENUM(break_cause, ORRERY_BREAK_CAUSES)
// clang-format on

// Labels of the built-in operations that the tools treat specially.
namespace labels {
inline constexpr const char* timer = "timer";
inline constexpr const char* scope = "with_scope";
inline constexpr const char* join = "join";
inline constexpr const char* task = "task";
inline constexpr const char* future = "future";
inline constexpr const char* shield = "shield";
inline constexpr const char* timeout = "with_timeout";
inline constexpr const char* as_result = "as_result";
inline constexpr const char* with_stop = "with_stop";
inline constexpr const char* race = "race";
inline constexpr const char* when_all = "when_all";
inline constexpr const char* when_any = "when_any";
inline constexpr const char* offload = "offload";
inline constexpr const char* gate = "gate";
inline constexpr const char* drain = "drain";
inline constexpr const char* send = "send";
inline constexpr const char* receive = "receive";
inline constexpr const char* connect = "connect";
inline constexpr const char* resolve = "resolve";
inline constexpr const char* asio = "Asio call";
}  // namespace labels

}  // namespace orrery::trace
