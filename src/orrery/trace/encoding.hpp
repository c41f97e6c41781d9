// How an event becomes bytes: its code, then each field as a varint, or a length and its text.
//
// An identity is written as its distance from the last one of its kind. A program mostly deals with
// the tasks and operations it has just made, so that is one byte however long the run has been.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include "orrery/trace/events.hpp"

namespace orrery::trace {

inline constexpr std::size_t max_varint_size = 10;

// The last identity of each kind. It starts at zero in every chunk, so chunks decode on their own.
struct recent_ids {
  std::uint64_t task = 0;
  std::uint64_t operation = 0;
  std::uint64_t object = 0;

  std::uint64_t& of(task_id /*kind*/) { return task; }
  std::uint64_t& of(operation_id /*kind*/) { return operation; }
  std::uint64_t& of(object_id /*kind*/) { return object; }
};

template <class Field>
inline constexpr bool is_identity =
    std::is_same_v<Field, task_id> || std::is_same_v<Field, operation_id> ||
    std::is_same_v<Field, object_id>;

inline char* put_varint(char* out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) [[unlikely]]
    *out++ = static_cast<char>(value | 0x80U);
  *out++ = static_cast<char>(value);
  return out;
}

// Zero is kept for "none". Otherwise the sign goes in the lowest bit, so near is small either way.
inline std::uint64_t pack_identity(std::uint64_t id, std::uint64_t& recent) {
  if (id == 0) return 0;
  const std::uint64_t packed = id >= recent ? (id - recent) * 2 + 1 : (recent - id) * 2;
  recent = id;
  return packed;
}

inline std::uint64_t unpack_identity(std::uint64_t packed, std::uint64_t& recent) {
  if (packed == 0) return 0;
  recent = packed % 2 == 1 ? recent + packed / 2 : recent - packed / 2;
  return recent;
}

template <class Event>
std::size_t max_encoded_size(Event event) {
  std::size_t size = 1;
  each_field(event, [&](text /*name*/, text /*type*/, auto field) {
    size += max_varint_size;
    if constexpr (std::is_same_v<decltype(field), text>) size += field.size();
  });
  return size;
}

template <class Field>
[[gnu::always_inline]] inline char* put_field(char* out, Field field, recent_ids& recent) {
  if constexpr (std::is_same_v<Field, text>) {
    out = put_varint(out, field.size());
    return field.empty() ? out : out + field.copy(out, field.size());
  } else if constexpr (is_identity<Field>) {
    return put_varint(out, pack_identity(static_cast<std::uint64_t>(field), recent.of(field)));
  } else {
    return put_varint(out, static_cast<std::uint64_t>(field));
  }
}

// Needs max_encoded_size(event) bytes at `out`. Returns the end of what it wrote. It is inlined
// whole, so that the fields go from registers straight into the chunk.
template <class Event>
[[gnu::always_inline]] inline char* encode(Event event, char* out, recent_ids& recent) {
  *out++ = static_cast<char>(Event::event_code);
  each_field(event, [&](text /*name*/, text /*type*/, auto field)
                        __attribute__((always_inline)) { out = put_field(out, field, recent); });
  return out;
}

template <class Event>
void append_encoded(const Event& event, std::string& bytes, recent_ids& recent) {
  const std::size_t used = bytes.size();
  bytes.resize(used + max_encoded_size(event));
  bytes.resize(static_cast<std::size_t>(encode(event, bytes.data() + used, recent) - bytes.data()));
}

// For a chunk of one event.
template <class Event>
std::string encoded(const Event& only) {
  std::string bytes;
  recent_ids recent;
  append_encoded(only, bytes, recent);
  return bytes;
}

}  // namespace orrery::trace
