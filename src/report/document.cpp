// Renders a document as text for a terminal, and as Markdown.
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
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string fence_for(std::string_view text, size_t shortest) {
  std::string fence(shortest, '`');
  while (has(text, fence)) fence += '`';
  return fence;
}

std::string code_span(std::string_view text) {
  const std::string fence = fence_for(text, 1);
  const char* pad = has(text, "`") ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, pad, text);
}

// Whether Markdown or GitHub could take the word for anything but text.
bool could_be_markup(const std::string& word, bool starts_line) {
  const auto is_plain = [](char c) {
    return is_letter(c) || is_digit(c) || c == '-' || c == '\'' || c == '.';
  };
  if (word == "->") return starts_line;
  if (!all_of(word, is_plain) || lower(word).starts_with("www.")) return true;
  return starts_line && !word.empty() && !is_letter(word[0]);
}

// Splits at spaces, but a command in backticks stays one word.
std::vector<std::string_view> markdown_words(std::string_view text) {
  std::vector<std::string_view> found;
  while (true) {
    const size_t closing = text.starts_with('`') ? text.find('`', 1) : std::string_view::npos;
    const size_t space = text.find(' ', closing == std::string_view::npos ? 0 : closing);
    found.push_back(text.substr(0, space));
    if (space == std::string_view::npos) return found;
    text.remove_prefix(space + 1);
  }
}

// Such words go in code spans, which also suits names. The punctuation around a word stays outside.
std::string markdown_text(std::string_view raw, bool starts_line = true) {
  const std::string text = printable(raw);
  // Spaces at the start of a line could make it a block of code.
  const size_t indent = starts_line ? std::min(text.find_first_not_of(' '), text.size()) : 0;
  Strings parts;
  for (const std::string_view word : markdown_words(std::string_view(text).substr(indent))) {
    const size_t start = std::min(word.find_first_not_of('('), word.size());
    const size_t end = std::max(start, word.find_last_not_of(".,;:)") + 1);
    const std::string core(word.substr(start, end - start));
    // A bare number cannot start a list, as "1." or "1)" can.
    if (could_be_markup(core, starts_line && parts.empty() && !parse_number(word))) {
      parts.push_back(fmt::format("{}{}{}", word.substr(0, start), code_span(core), word.substr(end)));
    } else {
      parts.emplace_back(word);
    }
  }
  return join(parts, " ");
}

std::string markdown_phrases(const Phrases& phrases) {
  std::string text;
  for (const Phrase& phrase : phrases) {
    if (phrase.text.empty()) continue;
    text += phrase.is_code ? code_span(printable(phrase.text)) : markdown_text(phrase.text, text.empty());
  }
  return text;
}

std::string text_phrases(const Phrases& phrases) {
  std::string text;
  for (const Phrase& phrase : phrases) text += printable(phrase.text);
  return text;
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
  std::vector<Phrases> lines;
  for (const std::string& text : texts) lines.push_back({Phrase{text}});
  items(lines, most);
}

void Document::items(const std::vector<Phrases>& lines, size_t most) {
  // One more item takes no more room than the line that would count it.
  const size_t shown = lines.size() <= most + 1 ? lines.size() : most;
  for (size_t i = 0; i < shown; ++i) item(lines[i]);
  if (shown < lines.size()) item(fmt::format("and {} more (--verbose lists them)", lines.size() - shown));
}

std::string Document::text(bool colour) const {
  std::string out;
  for (const Block& block : blocks_) {
    const std::string first = printable(block.first_cell());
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
        out += "  - " + text_phrases(block.phrases) + '\n';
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
    const std::string first = block.first_cell();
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
        out += "- " + markdown_phrases(block.phrases) + '\n';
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
