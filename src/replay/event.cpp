#include "replay/event.hpp"

#include <cstdint>
#include <limits>
#include <type_traits>

#include "orrery/trace/file_format.hpp"

namespace orrery::replay {
namespace {

template <class Field>
constexpr std::uint64_t largest_value() {
  if constexpr (std::is_same_v<Field, bool>) {
    return 1;
  } else if constexpr (sizeof(Field) == 1) {
    return std::size(trace::words<Field>::all) - 1;
  } else if constexpr (sizeof(Field) == 4) {
    return std::numeric_limits<std::uint32_t>::max();
  } else {
    return std::numeric_limits<std::uint64_t>::max();
  }
}

template <class Event, class... Kinds>
constexpr bool is_any_of = (std::is_same_v<Event, Kinds> || ...);

// `none` stands for "no such thing" all through the model, so nothing may go by that identity.
template <class Event>
bool introduces_nothing(const Event& e) {
  if constexpr (is_any_of<Event, trace::task_created, trace::task_arrived, trace::task_started,
                          trace::snapshot_task>) {
    return e.task == trace::task_id::none;
  } else if constexpr (is_any_of<Event, trace::operation_started, trace::snapshot_operation>) {
    return e.operation == trace::operation_id::none;
  } else if constexpr (std::is_same_v<Event, trace::object_opened>) {
    return e.object == trace::object_id::none;
  } else {
    return false;
  }
}

class field_reader {
 public:
  field_reader(std::string_view bytes, trace::recent_ids& recent)
      : bytes_(bytes), recent_(&recent) {}

  template <class Event>
  event read(std::string_view& rest) {
    longest_text_ =
        std::is_same_v<Event, trace::source_file> ? trace::max_source_size : trace::max_text_size;
    if (std::is_same_v<Event, trace::lesson_text>) longest_text_ = trace::max_lesson_size;
    Event result;
    each_field(result, *this);
    if (!valid_ || introduces_nothing(result)) return {};
    rest = bytes_;
    return result;
  }

  template <class Field>
  void operator()(trace::text /*name*/, trace::text /*type*/, Field& field) {
    const std::uint64_t value = varint();
    if constexpr (std::is_same_v<Field, trace::text>) {
      valid_ = valid_ && value <= bytes_.size() && value <= longest_text_;
      if (!valid_) return;
      field = bytes_.substr(0, static_cast<std::size_t>(value));
      bytes_.remove_prefix(field.size());
    } else if constexpr (trace::is_identity<Field>) {
      field = Field{trace::unpack_identity(value, recent_->of(field))};
    } else {
      valid_ = valid_ && value <= largest_value<Field>();
      if (valid_) field = static_cast<Field>(value);
    }
  }

 private:
  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !bytes_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(bytes_.front());
      bytes_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    valid_ = false;
    return 0;
  }

  std::string_view bytes_;
  trace::recent_ids* recent_;
  std::size_t longest_text_ = 0;
  bool valid_ = true;
};

}  // namespace

void append_event(const event& next, std::string& bytes, trace::recent_ids& recent) {
  std::visit(
      [&](const auto& e) {
        if constexpr (!std::is_same_v<std::decay_t<decltype(e)>, std::monostate>)
          trace::append_encoded(e, bytes, recent);
      },
      next);
}

event decode(std::string_view& bytes, trace::recent_ids& recent) {
  if (bytes.empty()) return {};
  field_reader reader(bytes.substr(1), recent);
  switch (static_cast<std::uint8_t>(bytes.front())) {
#define ORRERY_DECODE(code, title, summary, fields) \
  case code: return reader.read<trace::title>(bytes);
    ORRERY_EVENTS(ORRERY_DECODE, ORRERY_DECODE, ORRERY_NO_FIELD)
    default: return {};
  }
}

}  // namespace orrery::replay
