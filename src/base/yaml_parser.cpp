// yaml-cpp's own tree accepts duplicate keys, drops later documents and lets aliases multiply without
// bound, so we build ours from its events.
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <mutex>
#include <set>
#include <sstream>

#include "base/containers.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/yaml.h"

namespace rocroot {
namespace {

constexpr size_t deepest_yaml = 32;
constexpr size_t most_yaml_weight = 32 << 20;
constexpr std::string_view quote_variable_hint =
    "inside {…} and […], a value with ${{ … }} must be in quotes";

class YamlBuilder : public YAML::EventHandler {
 public:
  explicit YamlBuilder(std::shared_ptr<const YamlSource> source) : source_(std::move(source)) {
    root.source = source_;
  }

  Yaml root;

  Yaml node_at(const YAML::Mark& mark, Yaml::Kind kind) const {
    return {
        .kind = kind, .source = source_, .line = std::max(mark.line, 0), .column = std::max(mark.column, 0)};
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Yaml node = node_at(mark, Yaml::Kind::empty);
    // The parser marks a missing value at whatever follows it.
    if (!open_.empty() && open_.back().node.keys.size() > open_.back().node.items.size()) {
      node.line = open_.back().node.keys.back().line;
      node.column = open_.back().node.keys.back().column;
    }
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Yaml* named = lookup(anchors_, anchor);
    if (!named) node_at(mark, Yaml::Kind::empty).fail("this alias is inside the value that it names");
    weigh(*named, open_.size());
    add(*named, YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Yaml node = node_at(mark, Yaml::Kind::scalar);
    node.scalar = value;
    if (contains(value, '\0')) node.fail("a value may not hold a NUL character");
    add(std::move(node), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(node_at(mark, Yaml::Kind::list), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(node_at(mark, Yaml::Kind::map), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Yaml node;
    YAML::anchor_t anchor;
    std::set<std::string> keys;
  };

  void spend(const Yaml& node, size_t depth) {
    if (depth >= deepest_yaml) node.fail(fmt::format("nested more than {} levels deep", deepest_yaml));
    weight_ += sizeof(Yaml) + node.scalar.size();
    if (weight_ > most_yaml_weight) node.fail("too many values, once aliases are expanded");
  }

  void weigh(const Yaml& node, size_t depth) {
    spend(node, depth);
    for (const Yaml& key : node.keys) weigh(key, depth + 1);
    for (const Yaml& item : node.items) weigh(item, depth + 1);
  }

  void open(Yaml node, YAML::anchor_t anchor) {
    spend(node, open_.size());
    open_.push_back({std::move(node), anchor, {}});
  }

  void close() {
    Open finished = std::move(open_.back());
    open_.pop_back();
    add(std::move(finished.node), finished.anchor);
  }

  void add(Yaml node, YAML::anchor_t anchor) {
    spend(node, 0);
    if (anchor != YAML::NullAnchor) {
      weigh(node, 0);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      if (node.kind == Yaml::Kind::empty && documents_ < 2) return void(++documents_);
      if (root.kind != Yaml::Kind::empty || node.kind == Yaml::Kind::empty)
        node.fail("only one YAML document is allowed");
      root = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (!parent.node.is_map() || parent.node.keys.size() > parent.node.items.size()) {
      return parent.node.items.push_back(std::move(node));
    }
    if (node.kind != Yaml::Kind::scalar) node.fail("a key must be plain text");
    if (node.scalar == "<<") node.fail("merge keys (<<) are not supported; write the keys out");
    if (!parent.keys.insert(node.scalar).second) node.fail(fmt::format("duplicate key '{}'", node.scalar));
    parent.node.keys.push_back(std::move(node));
  }

  std::shared_ptr<const YamlSource> source_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Yaml> anchors_;
  size_t weight_ = 0;
  size_t documents_ = 0;
};

// The parser's own words for these mistakes point nowhere near the cause.
std::string explain_syntax_error(const YAML::Exception& error, std::string_view text) {
  const auto lines = split(text, '\n');
  const std::string_view line =
      static_cast<size_t>(error.mark.line) < lines.size() ? lines[error.mark.line] : "";
  if (has(line.substr(0, line.find_first_not_of(" \t")), "\t"))
    return "YAML is indented with spaces, not tabs";
  if (has(trim(line), "\r")) return "the lines end in CR alone; save the file with LF or CRLF";

  if (line.starts_with("```")) return "this is a Markdown fence; delete the line";
  if (has(line, "${{")) return fmt::format("{}: {}", error.msg, quote_variable_hint);
  if (has(line, "*") || has(line, "?"))
    return error.msg + ": a value that starts with *, or holds ? or [, must be in quotes";
  return error.msg;
}

}  // namespace

Yaml parse_yaml(std::string name, std::string text) {
  const auto source = std::make_shared<const YamlSource>(YamlSource{std::move(name), std::move(text)});
  std::istringstream stream(source->text);
  YamlBuilder builder(source);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    // The parser takes this for a letter, and stumbles only on some later line.
    const std::string_view before_it = before(source->text, "\xc2\xa0");
    if (const auto lines = split(before_it, '\n');
        before_it.size() < source->text.size() && std::ssize(lines) <= error.mark.line + 1) {
      Yaml{.source = source,
           .line = static_cast<int>(lines.size() - 1),
           .column = static_cast<int>(lines.back().size())}
          .fail("this is a no-break space, as text from a web page may have; type a plain one");
    }
    builder.node_at(error.mark, Yaml::Kind::empty).fail(explain_syntax_error(error, source->text));
  }
  return std::move(builder.root);
}

const Yaml& embedded_yaml(std::string_view name) {
  static std::mutex mutex;
  static std::map<std::string, Yaml, std::less<>> parsed;
  const std::lock_guard lock(mutex);
  if (const Yaml* known = lookup(parsed, name)) return *known;
  return parsed[std::string(name)] = parse_yaml(std::string(name), std::string(embedded_files().at(name)));
}

}  // namespace rocroot
