#include "base/containers.h"
#include "cli/command.h"

namespace rocroot {
namespace {

Report explain(const Arguments& given) {
  const Yaml& checks = embedded_yaml("checks.yaml");
  const std::string name = given.one("CHECK");
  Report report;
  Strings names;
  for (const auto& [key, check] : checks.members()) {
    names.push_back(key->text());
    if (name.empty()) report.text += fmt::format("{:20}{}\n", key->text(), check->at("title").text());
  }
  if (name.empty()) return report;
  if (!contains(names, name))
    fail("there is no check '{}'{}\n  hint: rocroot explain lists them", printable(name),
         suggestion(name, names));
  const Yaml& check = checks.at(name);
  report.text = fmt::format("{}: {}\n\n{}\nHow to fix it:\n{}", name, check.at("title").text(),
                            check.at("meaning").text(), check.at("fix").text());
  return report;
}

}  // namespace

Command explain_command() {
  return {"explain", "Say what a check means, and how to fix what it finds",
          with_shared({positional("CHECK", "A check's name; without it, all are listed", false)}, {}),
          explain};
}

}  // namespace rocroot
