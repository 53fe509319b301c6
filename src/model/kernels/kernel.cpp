#include "model/kernels/kernel.h"

#include "base/containers.h"

namespace rocroot {

void KernelInventory::add(KernelInventory more) {
  std::move(more.code.begin(), more.code.end(), std::back_inserter(code));
  append(damage, more.damage);
  for (const std::string& line : more.not_read) add_once(not_read, line);
}

Finding damaged_gpu_code(const std::string& path, const Target& target, const std::string& damage) {
  const std::string what = target.empty() ? path : fmt::format("code of {} for {}", path, target);
  return {.check = Check::elf_damaged,
          .path = path,
          .message = fmt::format("{} is damaged: {}", printable(what), damage),
          .hint = "build the file again, or take it from its source again",
          .target = target};
}

bool has_name_of_code_object(std::string_view path) {
  return path.ends_with(".co") || path.ends_with(".hsaco");
}

Strings decoding_gaps(const std::vector<GpuCode>& code) {
  const auto has_unknown_words = [](const Kernel& kernel) {
    return kernel.instructions && kernel.instructions->undecoded > 0;
  };
  std::map<std::string, Targets> targets_by_reason;
  for (const GpuCode& object : code) {
    if (!object.not_decoded.empty()) add_once(targets_by_reason[object.not_decoded], object.target);
    if (any_of(object.kernels, has_unknown_words))
      add_once(targets_by_reason["LLVM could not decode some, so counts may be wrong; try a later libLLVM"],
               object.target);
  }
  Strings lines;
  for (auto& [reason, targets] : targets_by_reason) {
    std::sort(targets.begin(), targets.end(), gpu_order);
    lines.push_back(fmt::format("instructions for {}: {}", join_some(target_names(targets), 4), reason));
  }
  return lines;
}

bool gpu_order(const Target& one, const Target& other) {
  const size_t one_length = one.processor().size();
  const size_t other_length = other.processor().size();
  return one_length != other_length ? one_length < other_length : one < other;
}

}  // namespace rocroot
