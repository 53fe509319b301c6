#include "report/document.h"

#include <array>

#include "base/containers.h"
#include "base/error.h"

namespace rocroot {
namespace {

std::string painted(const std::string& text, Tone tone, bool colour) {
  constexpr std::array codes{"1", "1;32", "1;33", "1;31"};
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<size_t>(tone)], text) : text;
}

std::string text_table(const std::vector<Strings>& rows) {
  std::vector<size_t> widths(rows[0].size());
  for (const Strings& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], printable(row[i]).size());
  }
  std::string text;
  for (const Strings& row : rows) {
    // The bar keeps a name from starting a line, where a CI runner would take "::" for a command.
    text += "  |";
    for (size_t i = 0; i < row.size(); ++i) text += fmt::format(" {:{}} ", printable(row[i]), widths[i]);
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string fence_for(std::string_view text, size_t shortest) {
  std::string fence(shortest, '`');
  while (has(text, fence)) fence += '`';
  return fence;
}

// Words that Markdown or GitHub could take for anything but text go in code spans, which also suits names.
std::string markdown_text(std::string_view raw) {
  Strings parts = words(printable(raw), " ");
  for (std::string& word : parts) {
    const size_t start = std::min(word.find_first_not_of('('), word.size());
    const std::string core = word.substr(start, std::max(start, word.find_last_not_of(".,;:)") + 1) - start);
    const bool is_plain =
        all_of(core, [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '\'' || c == '.'; });
    const bool could_start_block =
        &word == parts.data() && !core.empty() && !is_letter(core[0]) && !parse_number(word);
    if (is_plain && !could_start_block && !lower(core).starts_with("www.")) continue;
    const std::string fence = fence_for(core, 1);
    const char* pad = has(core, "`") ? " " : "";
    word = word.substr(0, start) + fence + pad + core + pad + fence + word.substr(start + core.size());
  }
  return join(parts, " ");
}

std::string markdown_table(const std::vector<Strings>& rows) {
  std::string text;
  for (const Strings& row : rows) {
    for (const std::string& cell : row)
      text += "| " + replace_all(markdown_text(replace_all(cell, "\\|", "\\ |")), "|", "\\|") + " ";
    text += "|\n";
    if (&row == rows.data()) text += "|" + join(Strings(row.size(), "---|"), "") + "\n";
  }
  return text;
}

Strings printable_lines(std::string_view text) {
  Strings lines = words(text, "\n");
  for (std::string& line : lines) line = printable(line);
  return lines;
}

}  // namespace

void Document::items(const Strings& texts, size_t most) {
  const size_t shown = texts.size() <= most + 1 ? texts.size() : most;
  for (size_t i = 0; i < shown; ++i) item(texts[i]);
  if (shown < texts.size()) item(fmt::format("and {} more (--verbose lists them)", texts.size() - shown));
}

std::string Document::text(bool colour) const {
  std::string out;
  for (const Block& block : blocks_) {
    const std::string first = printable(block.rows[0][0]);
    if (!out.empty() && (block.kind == Kind::heading || block.kind == Kind::lead)) out += '\n';
    switch (block.kind) {
      case Kind::heading:
        out += painted(first, block.tone, colour) + '\n';
        break;
      case Kind::lead:
        out += fmt::format("{} {}\n", painted(first + ':', block.tone, colour), printable(block.rows[0][1]));
        break;
      case Kind::line:
        out += "  " + first + '\n';
        break;
      case Kind::item:
        out += "  - " + first + '\n';
        break;
      case Kind::quote:
        out += "    > " + join(printable_lines(block.rows[0][0]), "\n    > ") + '\n';
        break;
      case Kind::table:
        out += text_table(block.rows);
        break;
    }
  }
  return out;
}

std::string Document::markdown() const {
  std::string out;
  bool in_list = false;
  for (const Block& block : blocks_) {
    const std::string& first = block.rows[0][0];
    if (!out.empty() && !(in_list && block.kind == Kind::item)) out += '\n';
    in_list = block.kind == Kind::item;
    switch (block.kind) {
      case Kind::heading:
        out += "### " + markdown_text(first) + '\n';
        break;
      // A label is always our own text.
      case Kind::lead:
        out +=
            fmt::format("{}**{}:** {}\n", out.empty() ? "## " : "", first, markdown_text(block.rows[0][1]));
        break;
      case Kind::line:
        out += markdown_text(first) + '\n';
        break;
      case Kind::item:
        out += "- " + markdown_text(first) + '\n';
        break;
      case Kind::quote:
        out += fmt::format("{0}\n{1}\n{0}\n", fence_for(first, 3), join(printable_lines(first), "\n"));
        break;
      case Kind::table:
        out += markdown_table(block.rows);
        break;
    }
  }
  return out;
}

}  // namespace rocroot
