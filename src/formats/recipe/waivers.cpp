#include "formats/recipe/waivers.h"

#include "base/containers.h"
#include "formats/recipe/values.h"
#include "model/difference.h"

namespace rocroot {
namespace {

Waiver parse_waiver(const Yaml& item) {
  item.allow_keys({"check", "path", "target", "subject", "reason"});
  const std::string& name = item.at("check").text();
  const bool is_change = contains(names_of(DifferenceKind()), name);
  const std::optional<Check> check = is_change ? Check::breaking : check_named(name);
  if (!check)
    item.at("check").fail(fmt::format("unknown check '{}'{}", name, suggestion(name, check_names())));

  Waiver waiver{.check = *check, .kind = is_change ? name : "", .where = item.where()};
  waiver.reason = trim(item.at("reason").text());
  if (waiver.reason.empty()) item.at("reason").fail("a waiver needs a reason");
  if (const Yaml* path = item.find("path")) waiver.path = glob_at(*path).str();
  if (const Yaml* target = item.find("target")) waiver.target = lower(target->text());
  if (const Yaml* subject = item.find("subject")) waiver.subject = subject->text();
  return waiver;
}

}  // namespace

std::vector<Waiver> parse_waivers(const Yaml& list) {
  std::vector<Waiver> waivers;
  for (const Yaml* item : list.list()) waivers.push_back(parse_waiver(*item));
  return waivers;
}

std::vector<Waiver> read_waivers(const fs::path& path) {
  const Yaml file = parse_yaml(path, read_file(path, largest_yaml));
  const bool is_under_key = file.is_map() && !file.find("check");
  return parse_waivers(is_under_key ? file.at("waive") : file);
}

}  // namespace rocroot
