#include "model/gpu/target.h"

#include <map>
#include <tuple>

#include "base/containers.h"
#include "base/error.h"
#include "base/yaml.h"

namespace rocroot {
namespace {

struct TargetTable {
  std::map<std::string, Strings, std::less<>> families;
  std::map<std::string, Strings, std::less<>> generics;
  Strings features;
  Strings default_features;
  Strings portable;
  Strings variants;
};

const TargetTable& target_table() {
  static const TargetTable table = [] {
    const Yaml& data = embedded_yaml("targets.yaml");
    TargetTable read{.features = data.texts("features"),
                     .default_features = data.texts("default-features"),
                     .portable = data.texts("portable"),
                     .variants = data.texts("variants")};
    for (const auto& [name, members] : data.at("families").members())
      read.families[lower(name->text())] = members->texts();
    for (const auto& [name, members] : data.at("generic").members())
      read.generics[name->text()] = members->texts();
    return read;
  }();
  return table;
}

constexpr std::string_view processor_prefix = "gfx";

// After the prefix: a major version of one digit from 6 up, or else two, then a minor and a stepping.
size_t processor_digits(std::string_view digits) { return !digits.empty() && digits[0] >= '6' ? 3 : 4; }

bool is_generic(std::string_view processor) { return processor.ends_with("-generic"); }

// "gfx1250" for gfx1250-strict. Any other name comes back as it is.
std::string_view without_variant(std::string_view processor) {
  return contains(target_table().variants, after(processor, "-")) ? before(processor, "-") : processor;
}

bool has_processor_shape(std::string_view processor) {
  const std::string_view digits = after(without_variant(processor), processor_prefix);
  if (!processor.starts_with(processor_prefix) || digits.empty() || !is_digit(digits[0])) return false;
  if (is_generic(processor))
    return all_of(before(digits, "-generic"), [](char c) { return is_digit(c) || c == '-'; });
  return digits.size() >= 3 && digits.size() <= 5 && all_of(digits, is_hex_digit);
}

const Strings& members_of(std::string_view processor) {
  static const Strings none;
  const Strings* members = lookup(target_table().generics, processor);
  return members ? *members : none;
}

bool processor_serves(std::string_view code, std::string_view processor) {
  if (code.ends_with('X')) return processor.starts_with(code.substr(0, code.size() - 1));
  return code == processor || contains(members_of(code), processor) ||
         contains(target_table().portable, code);
}

std::string opposite_feature(std::string_view feature) {
  return std::string(feature.substr(0, feature.size() - 1)) + (feature.ends_with('+') ? '-' : '+');
}

Targets expand_target(const Target& typed) {
  const TargetTable& table = target_table();
  const std::string_view name = typed.processor();
  Strings features = typed.features();
  sort_unique(features);
  for (const std::string& feature : features) {
    const bool is_known = contains(table.features, feature.substr(0, feature.size() - 1)) &&
                          (feature.ends_with('+') || feature.ends_with('-'));
    if (!is_known || contains(features, opposite_feature(feature))) {
      fail("'{}' has a bad feature; each of {} may come once, followed by + or -", printable(typed.str()),
           join(table.features));
    }
  }
  // TheRock also names families by market, as in gfx94X-dcgpu and gfx950-dcgpu.
  const std::string_view stem = is_generic(name) || without_variant(name) != name ? name : before(name, "-");
  const Strings* family = lookup(table.families, name);
  if (!family) family = lookup(table.families, stem);
  const bool has_market =
      stem == name || contains(embedded_yaml("targets.yaml").texts("markets"), after(name, "-"));
  if (!has_market || (!family && !has_processor_shape(stem))) {
    Strings known;
    for (const auto& [family_name, members] : table.families) known.push_back(family_name);
    fail("'{}' is not a GPU target or a known family of them ({})", printable(typed.str()), join(known));
  }
  const std::string suffix = features.empty() ? "" : ":" + join(features, ":");
  if (!family) return {Target(std::string(stem) + suffix)};
  Targets targets;
  for (const std::string& member : *family) targets.emplace_back(member + suffix);
  return targets;
}

// `text` is what follows "gfx" in a path, and starts with a digit.
Target target_at_start(std::string_view text) {
  if (has(text, "-generic")) {
    const std::string generic = fmt::format("{}{}-generic", processor_prefix, before(text, "-generic"));
    if (has_processor_shape(generic)) return Target(generic);
  }
  // More digits may follow, such as the count of compute units in MIOpen's gfx90878.
  const std::string_view longest = text.substr(0, processor_digits(text));
  const std::string_view digits(longest.begin(),
                                std::find_if_not(longest.begin(), longest.end(), is_hex_digit));
  std::string target = fmt::format("{}{}", processor_prefix, digits);
  if (digits.size() < processor_digits(text)) target += 'X';
  for (const std::string& variant : target_table().variants) {
    if (text.substr(digits.size()).starts_with("-" + variant)) target += "-" + variant;
  }
  // Tensile joins a feature with a dash, and the kpack tools with a colon.
  for (const std::string& feature : target_table().features) {
    const std::string_view sign = after(before(text, "/"), feature).substr(0, 1);
    if (sign == "+" || sign == "-") target += fmt::format(":{}{}", feature, sign);
  }
  return Target(target);
}

}  // namespace

Target::Target(std::string_view text)
    : text_(text), processor_size_(before(text, ":").size()), features_(words(after(text, ":"), ":")) {}

Target Target::on_processor(std::string_view processor) const {
  return Target(std::string(processor) + text_.substr(processor_size_));
}

bool Target::matches(const std::string& pattern) const {
  return wildcard_match(pattern, text_) || wildcard_match(pattern, processor());
}

Strings target_names(const Targets& targets) { return {targets.begin(), targets.end()}; }

Targets parse_targets(const Strings& typed) {
  Targets targets;
  for (const std::string& word : words(lower(join(typed)), ",; \t\r\n")) {
    for (const Target& target : expand_target(Target(word))) add_once(targets, target);
  }
  return targets;
}

Strings family_names_of(const Target& target) {
  const Yaml& data = embedded_yaml("targets.yaml");
  Strings stems{std::string(target.processor())};
  for (const auto& [family, members] : data.at("families").members()) {
    if (family->text().starts_with(processor_prefix) && contains(members->texts(), stems[0]))
      add_once(stems, before(family->text(), "-"));
  }
  Strings names{stems[0]};
  for (const std::string& stem : stems) {
    for (const std::string& market : data.texts("markets")) names.push_back(stem + "-" + market);
  }
  return names;
}

Targets select_targets(const Targets& targets, const Strings& patterns) {
  Targets selected = targets;
  std::erase_if(selected, [&](const Target& target) {
    return !any_of(patterns, [&](const std::string& pattern) { return target.matches(pattern); });
  });
  return selected;
}

Target real_gpu_for(const Target& target) {
  if (!is_generic(target.processor()) && has_processor_shape(target.processor())) return target;
  const Strings& members = members_of(target.processor());
  if (members.empty()) fail("{} is no GPU that code can be run on; name one that it serves", target);
  return target.on_processor(members[0]);
}

bool code_runs_on(const Target& code, const Target& target) {
  if (!processor_serves(code.processor(), target.processor())) return false;
  Strings modes = target.features();
  for (const std::string& usual : target_table().default_features) {
    if (!contains(modes, opposite_feature(usual))) modes.push_back(usual);
  }
  return !any_of(code.features(),
                 [&](const std::string& feature) { return contains(modes, opposite_feature(feature)); });
}

bool is_served(const Targets& codes, const Target& target) {
  if (any_of(codes, [&](const Target& code) { return code_runs_on(code, target); })) return true;
  const std::string_view processor = target.processor();
  const Strings& members = members_of(processor);
  return !members.empty() && all_of(members, [&](const std::string& member) {
    return is_served(codes, target.on_processor(member));
  });
}

Targets closest_codes(const Targets& codes, const Target& target) {
  // A GPU is in one mode of each feature. Where the target does not say which, each mode is tried.
  Targets gpus{target};
  for (const std::string& feature : target_table().features) {
    const auto is_about_it = [&](const std::string& mode) { return mode.starts_with(feature); };
    if (any_of(target.features(), is_about_it) || any_of(target_table().default_features, is_about_it))
      continue;
    Targets in_each_mode;
    for (const Target& gpu : gpus) {
      for (const char sign : {'+', '-'})
        in_each_mode.emplace_back(fmt::format("{}:{}{}", gpu, feature, sign));
    }
    gpus = std::move(in_each_mode);
  }

  const auto closeness = [&](const Target& code) {
    const bool is_portable = contains(target_table().portable, code.processor());
    return std::tuple(code.processor() == target.processor(), !is_portable, code.features().size());
  };
  Targets picked;
  for (const Target& gpu : gpus) {
    const Target* closest = nullptr;
    for (const Target& code : codes) {
      if (code_runs_on(code, gpu) && (!closest || closeness(code) > closeness(*closest))) closest = &code;
    }
    if (closest) add_once(picked, *closest);
  }
  return picked;
}

bool code_is_relevant(const Target& code, const Target& target) {
  const std::string_view built_for = code.processor();
  const std::string_view processor = target.processor();
  // Of a generic target newer than our table, only the major version is known.
  for (const auto& [generic, other] : {std::pair(built_for, processor), std::pair(processor, built_for)}) {
    if (is_generic(generic) && members_of(generic).empty() && other.starts_with(before(generic, "-")))
      return true;
  }
  // ROCr can translate gfx1250's code for gfx1250-strict.
  return processor_serves(built_for, processor) || processor_serves(built_for, without_variant(processor)) ||
         any_of(members_of(processor),
                [&](const std::string& member) { return processor_serves(built_for, member); });
}

Targets targets_in_name(std::string_view path) {
  Targets found;
  while (has(path, processor_prefix)) {
    path = after(path, processor_prefix);
    if (!path.empty() && is_digit(path[0])) add_once(found, target_at_start(path));
  }
  return found;
}

}  // namespace rocroot
