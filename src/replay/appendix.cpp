#include "replay/appendix.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "orrery/trace/encoding.hpp"
#include "orrery/trace/file_format.hpp"
#include "replay/event.hpp"
#include "replay/names.hpp"
#include "replay/trace_error.hpp"

namespace orrery::replay {
namespace {

template <class Event>
void write_chunk(std::ofstream& file, const Event& only) {
  std::string chunk;
  trace::append_chunk(chunk, {.thread = trace::appendix_thread}, trace::encoded(only));
  file << chunk;
}

constexpr trace::number notes_version = 1;

std::string encoded_notes(const lecture& notes) {
  std::string bytes = trace::encoded(trace::notes_began{notes_version, notes.title});
  for (const auto& [step, each] : notes.notes) {
    if (const std::string fault = fault_of(each); !fault.empty()) {
      throw trace_error(fmt::format("the note on step {} can't be kept: {}.", step, fault));
    }
    bytes += trace::encoded(
        trace::step_noted{step, each.chapter, each.bookmark, each.panel, each.text, each.speaker});
    const question& asked = each.asks;
    if (asked.prompt.empty()) continue;
    const std::string choices = fmt::format("{}", fmt::join(asked.choices, "\n"));
    bytes += trace::encoded(trace::question_asked{asked.prompt, choices,
                                                  asked.answer ? *asked.answer + 1 : 0, asked.why});
  }
  if (notes.title.size() > longest_label || notes.notes.size() > most_notes ||
      bytes.size() > trace::max_chunk_size) {
    throw trace_error(
        fmt::format("a trace holds at most {} notes, of 4 MiB in all, and a title of {} bytes.",
                    most_notes, longest_label));
  }
  return bytes;
}

// False if they are not all as this version writes them.
bool decode_notes(std::string_view bytes, lecture& into) {
  trace::recent_ids recent;
  note* latest = nullptr;
  while (!bytes.empty() && into.notes.size() <= most_notes) {
    const event next = decode(bytes, recent);
    const auto* noted = std::get_if<trace::step_noted>(&next);
    const auto* asked = std::get_if<trace::question_asked>(&next);
    if (noted != nullptr && noted->step <= UINT32_MAX) {
      latest = &into.notes[static_cast<step_number>(noted->step)];
      latest->chapter = noted->chapter;
      latest->bookmark = noted->bookmark;
      latest->panel = noted->panel;
      latest->text = noted->note;
      latest->speaker = noted->speaker;
    } else if (asked != nullptr && latest != nullptr && asked->answer <= most_choices) {
      latest->asks = {std::string(asked->prompt), {}, {}, std::string(asked->why)};
      for (const auto choice : lines_of(asked->choices)) latest->asks.choices.emplace_back(choice);
      if (asked->answer != 0) latest->asks.answer = static_cast<std::size_t>(asked->answer - 1);
    } else {
      return false;
    }
    if (!fault_of(*latest).empty()) return false;
  }
  return into.notes.size() <= most_notes;
}

}  // namespace

void append_to_trace(const std::string& path, const std::map<std::string, std::string>& sources,
                     trace::program_exited exit, std::string_view lesson) {
  std::error_code error;
  const std::uintmax_t recorded_size = std::filesystem::file_size(path, error);
  if (!error) {
    std::ofstream file(path, std::ios::binary | std::ios::app);
    write_chunk(file, exit);
    for (const auto& [name, contents] : sources) {
      if (contents.size() <= trace::max_source_size) {
        write_chunk(file, trace::source_file{name, contents});
      }
    }
    if (!lesson.empty() && lesson.size() <= trace::max_lesson_size) {
      write_chunk(file, trace::lesson_text{lesson});
    }
    file.close();
    if (file) return;
    error.assign(errno, std::generic_category());
    std::error_code ignored;
    std::filesystem::resize_file(path, recorded_size, ignored);
  }
  throw trace_error(fmt::format("can't add to {}: {}.", printable(path), error.message()));
}

std::string read_lesson(const chunked_file& file) {
  for (chunk each : file.chunks) {
    if (each.header.thread != trace::appendix_thread) continue;
    trace::recent_ids recent;
    const event first = decode(each.events, recent);
    if (const auto* lesson = std::get_if<trace::lesson_text>(&first))
      return std::string(lesson->markdown);
  }
  return {};
}

lecture read_lecture(const chunked_file& file, step_number last_step) {
  if (!file.begins_with_notes) return {};
  const auto unreadable = [](const char* why) { return lecture{{}, {}, why, true}; };
  const char* const damaged = "Its notes are damaged, and can't be shown.";
  if (file.chunks.empty() || !trace::is_notes(file.chunks.front().header))
    return unreadable(damaged);
  std::string_view bytes = file.chunks.front().events;
  trace::recent_ids recent;
  const event first = decode(bytes, recent);
  const auto* began = std::get_if<trace::notes_began>(&first);
  if (began != nullptr && began->version > notes_version)
    return unreadable("Its notes are in a newer format: open it with a newer Orrery to see them.");
  lecture read;
  if (began == nullptr || !decode_notes(bytes, read)) return unreadable(damaged);
  read.title = began->title;
  if (read.notes.upper_bound(last_step) != read.notes.end())
    read.trouble = "Some of its notes are on steps that it no longer holds.";
  return read;
}

std::string with_lecture(std::string_view bytes, const lecture& notes, const std::string& name) {
  const chunked_file file = split_into_chunks(bytes, name);
  std::string changed(bytes.substr(0, sizeof(trace::file_header)));
  std::size_t kept_from = changed.size();
  if (file.begins_with_notes) {
    // Damaged notes have no length to trust, and reach to the first chunk that is sound.
    const auto recorded =
        std::find_if(file.chunks.begin(), file.chunks.end(),
                     [](const chunk& each) { return !trace::is_notes(each.header); });
    kept_from = recorded == file.chunks.end()
                    ? bytes.size()
                    : static_cast<std::size_t>(recorded->events.data() - bytes.data()) -
                          sizeof(trace::chunk_header);
    // Damage behind sound notes is the recording's, and its gap has a step number.
    if (recorded != file.chunks.begin()) {
      const std::string_view old = file.chunks.front().events;
      kept_from = static_cast<std::size_t>(old.data() - bytes.data()) + old.size();
    }
  }
  if (!notes.empty()) {
    trace::append_chunk(changed,
                        {.thread = trace::appendix_thread, .sequence = trace::notes_sequence},
                        encoded_notes(notes));
  }
  return changed.append(bytes.substr(kept_from));
}

std::uint64_t fingerprint_of(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace orrery::replay
