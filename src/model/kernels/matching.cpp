// Files are paired first, then their GPUs, and then the kernels that those hold.
//
// A symbol is a poor key across releases: it changes with a library's version namespace, with a new parameter
// or template argument, and with the compiler's mangling. So the kernels whose symbols do not match are tried
// again by ever shorter forms of their names. A form that fits several kernels of one side matches none of
// them, since a wrong pair would report a change that did not happen.
#include "model/kernels/matching.h"

#include <set>
#include <unordered_map>

#include "base/containers.h"
#include "model/facts/library_names.h"
#include "model/kernels/names.h"

namespace rocroot {
namespace {

template <class Item>
struct BothSides {
  std::vector<Item> old;
  std::vector<Item> fresh;

  bool has_both() const { return !old.empty() && !fresh.empty(); }
};

// Takes the items out of `rest` whose key is on both sides, in groups that `accepts` may still turn down.
template <class Item>
std::vector<BothSides<Item>> take_by_key(BothSides<Item>& rest, const auto& key_of, const auto& accepts) {
  std::vector<BothSides<Item>> taken;
  if (!rest.has_both()) return taken;
  std::map<decltype(key_of(rest.old[0])), BothSides<Item>> groups;
  for (Item& item : rest.old) groups[key_of(item)].old.push_back(std::move(item));
  for (Item& item : rest.fresh) groups[key_of(item)].fresh.push_back(std::move(item));
  rest = {};
  for (auto& [key, group] : groups) {
    if (group.has_both() && accepts(group)) {
      taken.push_back(std::move(group));
    } else {
      append(rest.old, group.old);
      append(rest.fresh, group.fresh);
    }
  }
  return taken;
}

std::string file_identity(const GpuCode* code) {
  const std::string name = code->file.substr(code->file.rfind('/') + 1);
  return is_library_name(name) ? library_identity(name) : name;
}

// The files that pair neither by path nor by name make one last group.
std::vector<BothSides<const GpuCode*>> pair_files(const std::vector<GpuCode>& old,
                                                  const std::vector<GpuCode>& fresh) {
  BothSides<const GpuCode*> rest;
  for (const GpuCode& code : old) rest.old.push_back(&code);
  for (const GpuCode& code : fresh) rest.fresh.push_back(&code);
  const auto any_group = [](const auto& /*group*/) { return true; };
  auto groups = take_by_key(
      rest, [](const GpuCode* code) { return code->file; }, any_group);
  append(groups, take_by_key(rest, file_identity, any_group));
  groups.push_back(std::move(rest));
  return groups;
}

Targets targets_of_code(const std::vector<const GpuCode*>& code) {
  Targets targets;
  for (const GpuCode* object : code) add_once(targets, object->target);
  return targets;
}

// A GPU that only one side names is paired with the code that serves it on the other, such as a generic
// target's. If there is none, it is paired with no target.
std::set<std::pair<Target, Target>> pair_targets(const Targets& old, const Targets& fresh) {
  const auto counterpart = [](const Targets& others, const Target& target) {
    if (contains(others, target)) return target;
    const Targets closest = closest_codes(others, target);
    return closest.empty() ? Target() : closest[0];
  };
  std::set<std::pair<Target, Target>> pairs;
  for (const Target& target : old) pairs.emplace(target, counterpart(fresh, target));
  for (const Target& target : fresh) pairs.emplace(counterpart(old, target), target);
  // A generic target has no counterpart of its own, though its members have paired with it.
  for (const auto& [before, after] : std::set(pairs)) {
    if (before.empty() || after.empty()) continue;
    pairs.erase({before, Target()});
    pairs.erase({Target(), after});
  }
  return pairs;
}

// The forms of one symbol. They are made when first needed, and serve all of its GPUs.
class KernelName {
 public:
  enum Form { signature, qualified, plain };

  KernelName(const std::string& symbol, size_t number) : symbol_(symbol), number_(number) {}

  size_t number() const { return number_; }
  const std::string& text(Form form) {
    constexpr std::array makers{kernel_signature, qualified_kernel_name, plain_kernel_name};
    if (texts_[form].empty()) texts_[form] = makers[form](symbol_);
    return texts_[form];
  }
  // Long names that start alike are slow to sort, so their hashes come first.
  std::pair<size_t, std::string_view> key(Form form) {
    if (hashes_[form] == 0) hashes_[form] = std::hash<std::string>()(text(form));
    return {hashes_[form], text(form)};
  }

 private:
  const std::string& symbol_;
  size_t number_;
  std::array<std::string, 3> texts_;
  std::array<size_t, 3> hashes_{};
};

// A library has a copy of a template's kernel for each source file that uses it.
struct KernelCopies {
  KernelName* name = nullptr;
  std::vector<PlacedKernel> copies;
};

auto cost_rank(const KernelResources& uses) {
  return std::tuple(uses.costly_spills(), uses.scratch, uses.vgpr, uses.lds, uses.sgpr, uses.occupancy);
}

bool is_subsequence(const Strings& shorter, const Strings& longer) {
  size_t found = 0;
  for (const std::string& item : longer) {
    if (found < shorter.size() && shorter[found] == item) ++found;
  }
  return found == shorter.size();
}

class KernelMatcher {
 public:
  void match(const BothSides<const GpuCode*>& file, const Target& old_target, const Target& new_target) {
    BothSides<KernelCopies> rest{kernels_for(file.old, old_target), kernels_for(file.fresh, new_target)};
    const auto is_one_to_one = [](const auto& group) {
      return group.old.size() == 1 && group.fresh.size() == 1;
    };
    auto groups = take_by_key(
        rest, [](const KernelCopies& each) { return each.name->number(); }, is_one_to_one);
    for (const auto form : {KernelName::signature, KernelName::qualified, KernelName::plain}) {
      append(groups,
             take_by_key(
                 rest, [&](const KernelCopies& each) { return each.name->key(form); }, is_one_to_one));
    }
    for (BothSides<KernelCopies>& group : groups) add_pairs(group.old[0], group.fresh[0]);
    if (rest.has_both()) match_within_templates(rest, groups);
    for (const KernelCopies& each : rest.old) append(matches_.gone, each.copies);
    for (const KernelCopies& each : rest.fresh) append(matches_.added, each.copies);
  }

  KernelMatches finish() { return std::move(matches_); }

 private:
  std::vector<KernelCopies> kernels_for(const std::vector<const GpuCode*>& code, const Target& target) {
    std::map<size_t, KernelCopies> by_number;
    for (const GpuCode* object : code) {
      if (object->target != target) continue;
      for (const Kernel& kernel : object->kernels) {
        KernelName& name = names_.try_emplace(*kernel.symbol, *kernel.symbol, names_.size()).first->second;
        KernelCopies& known = by_number[name.number()];
        known.name = &name;
        known.copies.push_back({object, &kernel});
      }
    }
    std::vector<KernelCopies> kernels;
    for (auto& [number, each] : by_number) kernels.push_back(std::move(each));
    return kernels;
  }

  // Copies are paired from the costliest down, so that a change in their order is no change.
  void add_pairs(KernelCopies& old, KernelCopies& fresh) {
    for (std::vector<PlacedKernel>* copies : {&old.copies, &fresh.copies}) {
      std::stable_sort(copies->begin(), copies->end(), [](const PlacedKernel& a, const PlacedKernel& b) {
        return cost_rank(a.kernel->resources) > cost_rank(b.kernel->resources);
      });
    }
    for (size_t i = 0; i < fresh.copies.size(); ++i)
      matches_.pairs.push_back({old.copies[i < old.copies.size() ? i : 0], fresh.copies[i]});
  }

  void match_within_templates(BothSides<KernelCopies>& rest,
                              const std::vector<BothSides<KernelCopies>>& matched) {
    const auto template_of = [](const KernelCopies& each) {
      return template_name(each.name->text(KernelName::plain));
    };
    std::set<std::string_view> with_matches;
    for (const BothSides<KernelCopies>& group : matched) with_matches.insert(template_of(group.old[0]));

    for (auto& group : take_by_key(rest, template_of, [](const auto& /*group*/) { return true; })) {
      const bool is_only_instance = group.old.size() == 1 && group.fresh.size() == 1 &&
                                    !with_matches.contains(template_of(group.old[0]));
      for (const auto& [old, fresh] : is_only_instance ? IndexPairs{{0, 0}} : pair_by_arguments(group)) {
        add_pairs(group.old[old], group.fresh[fresh]);
        group.old[old].copies.clear();
        group.fresh[fresh].copies.clear();
      }
      append(rest.old, group.old);
      append(rest.fresh, group.fresh);
    }
  }

  using IndexPairs = std::vector<std::pair<size_t, size_t>>;

  // Two instances of a template pair if one has only gained arguments, and neither has another such partner.
  static IndexPairs pair_by_arguments(const BothSides<KernelCopies>& instances) {
    const auto arguments_of = [](const KernelCopies& each) {
      return template_arguments(each.name->text(KernelName::plain));
    };
    std::vector<Strings> new_arguments;
    for (const KernelCopies& each : instances.fresh) new_arguments.push_back(arguments_of(each));

    IndexPairs pairs;
    std::vector<size_t> old_partners(instances.old.size());
    std::vector<size_t> new_partners(instances.fresh.size());
    for (size_t old = 0; old < instances.old.size(); ++old) {
      const Strings before = arguments_of(instances.old[old]);
      for (size_t fresh = 0; fresh < new_arguments.size(); ++fresh) {
        const Strings& now = new_arguments[fresh];
        if (!(before.size() < now.size() ? is_subsequence(before, now) : is_subsequence(now, before)))
          continue;
        if (++old_partners[old] == 1) pairs.emplace_back(old, fresh);
        ++new_partners[fresh];
      }
    }
    std::erase_if(pairs, [&](const auto& pair) {
      return old_partners[pair.first] > 1 || new_partners[pair.second] > 1;
    });
    return pairs;
  }

  std::unordered_map<std::string_view, KernelName> names_;
  KernelMatches matches_;
};

}  // namespace

KernelMatches match_kernels(const std::vector<GpuCode>& old, const std::vector<GpuCode>& fresh) {
  KernelMatcher matcher;
  for (const auto& file : pair_files(old, fresh)) {
    for (const auto& [before, after] : pair_targets(targets_of_code(file.old), targets_of_code(file.fresh)))
      matcher.match(file, before, after);
  }
  return matcher.finish();
}

}  // namespace rocroot
