#include "formats/recipe/requirements.h"

#include "base/containers.h"
#include "base/embedded.h"
#include "base/listing.h"
#include "formats/recipe/values.h"
#include "model/gpu/target.h"

namespace rocroot {
namespace {

constexpr size_t deepest_profile = 8;

class RequireParser {
 public:
  RequireParser(const RequireContext& context, std::string profile, size_t depth)
      : context_(context), profile_(std::move(profile)), depth_(depth) {}

  Requirements parse(const Yaml& block) {
    block.allow_keys({"profiles", "libraries", "files", "builtins", "kernels", "instructions", "smoke",
                      "projects", "runs", "stages", "glibc", "host-libraries"});
    for (const Yaml* name : items_of(block, "profiles")) add_profile(*name);
    for (const Yaml* item : items_of(block, "libraries")) result_.libraries.push_back(name_rule(*item));
    for (const Yaml* item : items_of(block, "files")) result_.files.push_back(name_rule(*item));
    for (const Yaml* item : items_of(block, "smoke")) result_.smoke.push_back(name_rule(*item));
    for (const Yaml* item : items_of(block, "builtins")) add_builtin(*item);
    for (const Yaml* item : items_of(block, "instructions")) add_instruction(*item);
    for (const Yaml* item : items_of(block, "kernels")) add_kernel(*item);
    for (const Yaml* item : items_of(block, "projects")) add_project(*item);
    for (const Yaml* item : items_of(block, "runs")) add_run(*item);
    if (const Strings globs = glob_texts(block, "stages"); !globs.empty()) {
      result_.subsets.push_back({profile_.empty() ? "the recipe" : profile_, globs});
    }
    append(result_.host_libraries, block.texts("host-libraries"));
    if (const Yaml* glibc = block.find("glibc")) {
      const auto parts = split(glibc->text(), '.');
      if (parts.size() < 2 ||
          !all_of(parts, [](std::string_view part) { return parse_number(part).has_value(); })) {
        glibc->fail("expected a glibc version such as 2.28");
      }
      result_.add({.glibc = glibc->text()});
    }
    return std::move(result_);
  }

  static Requirements profile(const std::string& name, const RequireContext& context, size_t depth) {
    if (depth > deepest_profile) fail("profiles include one another more than {} deep", deepest_profile);
    const bool is_built_in = contains(built_in_profiles(), name);
    const fs::path path = context.folder / name;
    if (!is_built_in && !fs::is_regular_file(path)) {
      fail("'{}' is neither a file nor a built-in profile ({}){}", printable(name), join(built_in_profiles()),
           suggestion(name, built_in_profiles()));
    }
    if (!is_built_in) context.inputs[fs::absolute(path)] = fingerprint(path);
    const Yaml file = is_built_in ? embedded_yaml("profiles/" + name + ".yaml")
                                  : parse_yaml(path, read_file(path, largest_yaml));
    // The block may stand alone, or under `require` beside a description.
    const Yaml* block = file.find("require");
    if (block) file.allow_keys({"description", "read-from", "require"});
    if ((block ? *block : file).members().empty()) file.fail("this profile requires nothing");
    const std::string title = is_built_in ? name : path.stem().native();
    const RequireContext inner{path.parent_path(), context.targets, context.inputs};
    Requirements read = RequireParser(inner, title, depth + 1).parse(block ? *block : file);
    read.profiles.push_back(title);
    return read;
  }

 private:
  void add_profile(const Yaml& name) {
    Requirements more =
        at_value(name, [&](const std::string& text) { return profile(text, context_, depth_); });
    for (auto* rules : {&more.libraries, &more.files, &more.smoke}) {
      for (NameRule& rule : *rules) rule.where = name.where();
    }
    result_.add(more);
  }

  NameRule name_rule(const Yaml& item) const {
    if (item.is_map()) item.allow_keys({"any-of"});
    const Yaml& names = item.is_map() ? item.at("any-of") : item;
    NameRule rule{item.is_map() ? glob_texts(item, "any-of") : Strings{glob_at(item).str()}, profile_,
                  item.where()};
    if (rule.any_of.empty()) names.fail("any-of lists nothing");
    return rule;
  }

  // The recipe's targets that one pattern, family or name picks.
  Targets matching(const Yaml& pattern, const Targets& targets) const {
    Strings patterns;
    for (const std::string& word : words(lower(pattern.text()), ",; ")) {
      const bool is_wildcard = word.find_first_of("*?[") != std::string::npos;
      Strings named{word};
      if (!is_wildcard)
        named = target_names(
            at_value(pattern, [&](const std::string& /*all*/) { return parse_targets({word}); }));
      if (select_targets(targets, named).empty())
        pattern.fail(fmt::format("'{}' matches none of the targets ({})", word, join_targets(targets)));
      append(patterns, named);
    }
    return select_targets(targets, patterns);
  }

  Targets targets_of(const Yaml& item, std::string_view what) const {
    if (context_.targets.empty())
      item.fail(fmt::format("{} would be checked on no GPU; list some under 'targets'", what));
    const Yaml* patterns = item.is_map() ? item.find("targets") : nullptr;
    if (!patterns) return context_.targets;
    Targets picked;
    for (const Yaml* pattern : patterns->list()) append(picked, matching(*pattern, context_.targets));
    Targets in_order = context_.targets;
    std::erase_if(in_order, [&](const Target& target) { return !contains(picked, target); });
    if (in_order.empty()) patterns->fail("this lists no target, so nothing would be checked");
    return in_order;
  }

  void add_builtin(const Yaml& item) {
    if (item.is_map() && item.find("scan")) {
      add_scan(item);
      return;
    }
    BuiltinRule rule{.targets = targets_of(item, "builtins"), .where = item.where()};
    const Yaml* names = &item;
    if (item.is_map()) {
      item.allow_keys({"name", "any-of", "scan", "targets", "emits", "call"});
      if (item.find("name") && item.find("any-of")) item.fail("give 'name' or 'any-of', not both");
      names = item.find("any-of") ? item.find("any-of") : &item.at("name");
      if (const Yaml* call = item.find("call")) rule.call = trim(call->text());
      if (const Yaml* emits = item.find("emits")) read_emits(*emits, rule);
    }
    for (const Yaml* name : names->list()) add_once(rule.any_of, at_value(*name, full_builtin_name));
    if (rule.any_of.empty()) names->fail("this lists no builtin");
    if (item.is_map() && item.find("call") && (rule.any_of.size() > 1 || !has(rule.call, rule.any_of[0]))) {
      item.at("call").fail("a call goes with one builtin, and must use its full name");
    }
    result_.builtins.push_back(std::move(rule));
  }

  void read_emits(const Yaml& emits, BuiltinRule& rule) const {
    const auto expect = [&](const Targets& targets, const Yaml& instruction) {
      if (words(instruction.text()).size() != 1) instruction.fail("expected the name of one instruction");
      for (const Target& target : targets) rule.emits.try_emplace(target, instruction.text());
    };
    if (!emits.is_map()) {
      expect(rule.targets, emits);
      return;
    }
    for (const auto& [pattern, instruction] : emits.members())
      expect(matching(*pattern, rule.targets), *instruction);
  }

  void add_scan(const Yaml& item) {
    item.allow_keys({"scan", "targets", "flags", "include"});
    result_.scans.push_back({.folder = context_.input(item.at("scan")),
                             .targets = targets_of(item, "builtins"),
                             .flags = flags_of(item),
                             .include_folders = include_folders_of(item)});
  }

  void add_instruction(const Yaml& item) {
    item.allow_keys({"file", "uses", "targets"});
    const Yaml& uses = item.at("uses");
    if (words(uses.text()).size() != 1)
      uses.fail("expected the name of one instruction, which may have wildcards");
    result_.instructions.push_back(
        {glob_at(item.at("file")).str(), lower(uses.text()), targets_of(item, "instructions"), item.where()});
  }

  void add_kernel(const Yaml& item) {
    KernelRule rule{.targets = targets_of(item, "kernels"), .where = item.where()};
    if (item.is_map()) {
      item.allow_keys({"source", "records", "limits", "flags", "include", "targets"});
      rule.records = records_of(item);
      rule.flags = flags_of(item);
      rule.include_folders = include_folders_of(item);
      rule.limits = limits_of(item);
    }
    rule.source = context_.input(item.is_map() ? item.at("source") : item);
    rule.name = rule.source.filename();
    result_.kernels.push_back(std::move(rule));
  }

  // The database is not looked for here. A build makes it, and other commands can use the recipe without it.
  void add_project(const Yaml& item) {
    ProjectRule rule{.folder = context_.folder, .targets = context_.targets, .where = item.where()};
    if (item.is_map()) {
      item.allow_keys({"commands", "exclude", "records", "limits", "targets"});
      if (item.find("targets")) rule.targets = targets_of(item, "the project");
      rule.exclude = glob_texts(item, "exclude");
      rule.records = records_of(item);
      rule.limits = limits_of(item);
    }
    const Yaml& commands = item.is_map() ? item.at("commands") : item;
    rule.commands = context_.folder / commands.text();
    result_.projects.push_back(std::move(rule));
  }

  void add_run(const Yaml& item) {
    RunRule rule{.targets = targets_of(item, "runs"), .folder = context_.folder, .where = item.where()};
    if (item.is_map()) {
      item.allow_keys({"command", "libraries", "targets", "if-possible"});
      if (!item.find("command") == !item.find("libraries")) item.fail("give either 'command' or 'libraries'");
      const Yaml& listed = item.at(item.find("command") ? "command" : "libraries");
      if (listed.texts().empty()) listed.fail("this lists nothing");
      (item.find("command") ? rule.command : rule.libraries) = listed.texts();
      for (const Yaml* pattern : items_of(item, "libraries")) check_library_has_calls(*pattern);
      rule.is_optional = flag_of(item, "if-possible", false);
    } else if (item.kind != Yaml::Kind::scalar || item.text() != "libraries") {
      item.fail("expected 'libraries', or a map such as {command: [llama-bench, -m, tiny.gguf]}");
    }
    result_.runs.push_back(std::move(rule));
  }

  static void check_library_has_calls(const Yaml& pattern) {
    Strings known;
    for (const Yaml& name : embedded_yaml("first-calls.yaml").at("libraries").keys)
      known.push_back(name.text());
    if (!any_of(known, [&](const std::string& name) { return wildcard_match(pattern.text(), name); }))
      pattern.fail("this matches no library whose first calls are known: " + join(known));
  }

  static Strings flags_of(const Yaml& item) {
    const Yaml* flags = item.find("flags");
    if (!flags) return {};
    return flags->kind == Yaml::Kind::scalar ? words(flags->text()) : flags->texts();
  }

  std::vector<fs::path> include_folders_of(const Yaml& item) const {
    std::vector<fs::path> folders;
    for (const Yaml* folder : items_of(item, "include")) folders.push_back(context_.input(*folder));
    return folders;
  }

  // The file need not exist yet.
  fs::path records_of(const Yaml& item) const {
    const Yaml* records = item.find("records");
    if (!records) return {};
    fs::path path = context_.folder / records->text();
    context_.inputs[fs::absolute(path)] = fingerprint(path);
    return path;
  }

  static KernelFigures limits_of(const Yaml& item) {
    KernelFigures figures;
    if (const Yaml* limits = item.find("limits")) {
      limits->allow_keys(kernel_figure_names());
      for (const auto& [name, bound] : limits->members()) figures[name->text()] = bound->number();
    }
    return figures;
  }

  const RequireContext& context_;
  std::string profile_;
  size_t depth_;
  Requirements result_;
};

}  // namespace

fs::path RequireContext::input(const Yaml& path) const {
  fs::path local = (folder / path.text()).lexically_normal();
  if (!fs::exists(local)) {
    const Error error = path.error(
        fmt::format("{} does not exist; local paths start from the recipe's folder", local.native()));
    if (!missing) throw Error(error);
    missing->push_back(error);
  }
  inputs[fs::absolute(local)] = fingerprint(local);
  return local;
}

Requirements parse_requirements(const Yaml& block, const RequireContext& context) {
  return RequireParser(context, "", 0).parse(block);
}

Requirements load_profile(const std::string& name, const RequireContext& context) {
  return RequireParser::profile(name, context, 0);
}

Strings built_in_profiles() {
  Strings names;
  for (const auto& [name, text] : embedded_files()) {
    if (name.starts_with("profiles/")) names.emplace_back(before(after(name, "/"), ".yaml"));
  }
  return names;
}

std::string full_builtin_name(std::string_view typed) {
  if (typed.empty() || leading_identifier(typed) != typed)
    fail("'{}' is not the name of a builtin", printable(typed));
  return std::string(typed.starts_with("__") ? "" : "__builtin_amdgcn_").append(typed);
}

}  // namespace rocroot
