#include "probe/project/back_end.h"

#include <elf.h>

#include <cstring>

#include "base/containers.h"
#include "base/demangle.h"
#include "formats/elf/reader.h"
#include "probe/project/flags.h"

namespace rocroot {
namespace {

// No GPU that HIP supports allows less shared memory. The least limit on a stack frame is twice this, which
// leaves room for spills and for functions that are inlined more than once.
constexpr uint64_t surely_allowed_bytes = 64 << 10;

bool holds_text_of(std::string_view ir, std::string_view list) {
  return any_of(compiling_list(list), [&](const std::string& text) { return has(ir, text); });
}

// For a module of IR, with those of a compile's flags that steer the back end.
Strings back_end_flags(const Strings& flags, const Target& target) {
  Strings kept{"--target=amdgcn-amd-amdhsa", "-mcpu=" + target.str(), "-nogpulib", "-fno-crash-diagnostics"};
  for (size_t i = 0; i < flags.size(); ++i) {
    const bool is_value = i > 0 && flags[i - 1].starts_with("-X");
    if (flags[i] == "-mllvm" && !is_value && i + 1 < flags.size()) {
      append(kept, Strings{flags[i], flags[i + 1]});
    } else if (!is_value && any_wildcard_match(compiling_list("steers-back-end"), flags[i])) {
      kept.push_back(flags[i]);
    }
  }
  append(kept, Strings{"-Xclang", "-disable-llvm-passes", "-c", "-x", "ir", "-o", "-", standard_input});
  return kept;
}

template <class Record>
std::vector<Record> records_in(std::string_view section) {
  std::vector<Record> records(section.size() / sizeof(Record));
  if (!records.empty()) std::memcpy(records.data(), section.data(), records.size() * sizeof(Record));
  return records;
}

}  // namespace

bool BackEndScreen::has_doubts(std::string_view ir, const Strings& flags, const Target& target) {
  if (has_late_errors(flags) && holds_text_of(ir, "ir-that-may-warn")) return true;
  if (target.empty()) return holds_text_of(ir, "doubtful-host-ir");
  if (holds_text_of(ir, "doubtful-gpu-ir")) return true;
  const IrSurvey survey = survey_ir(ir);
  return survey.has_doubtful_code || survey.shared_memory > surely_allowed_bytes ||
         survey.stack > surely_allowed_bytes || !accepts_all(survey.instructions, flags, target);
}

bool BackEndScreen::accepts_all(const std::set<LoneInstruction>& instructions, const Strings& flags,
                                const Target& target) {
  const Strings arguments = back_end_flags(flags, target);
  std::vector<LoneInstruction> untried;
  {
    const std::lock_guard lock(mutex_);
    const std::set<LoneInstruction>& accepted = accepted_by_flags_[arguments];
    std::set_difference(instructions.begin(), instructions.end(), accepted.begin(), accepted.end(),
                        std::back_inserter(untried));
  }
  if (untried.empty()) return true;

  const ProcessResult result = session_.compiler().run(arguments, module_of(untried));
  if (!result.ok() || !is_elf(result.out) || !undefined_symbol_errors(result.out).empty()) return false;
  const std::lock_guard lock(mutex_);
  accepted_by_flags_[arguments].insert(untried.begin(), untried.end());
  return true;
}

bool has_late_errors(const Strings& flags) {
  return any_of(flags, [](const std::string& flag) {
    return any_wildcard_match(compiling_list("makes-late-errors"), flag);
  });
}

std::vector<CompileError> undefined_symbol_errors(const std::string& code_object) {
  ElfImage image = parse_elf(code_object);
  const auto symbols = records_in<Elf64_Sym>(image.sections[".symtab"].bytes);
  const std::string_view names = image.sections[".strtab"].bytes;
  std::set<std::string> undefined;
  for (const auto& [section_name, section] : image.sections) {
    if (!section_name.starts_with(".rela")) continue;
    for (const Elf64_Rela& relocation : records_in<Elf64_Rela>(section.bytes)) {
      const Elf64_Sym& symbol = symbols.at(ELF64_R_SYM(relocation.r_info));
      if (symbol.st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol.st_info) != STB_GLOBAL) continue;
      undefined.emplace(before(names.substr(symbol.st_name), std::string_view("\0", 1)));
    }
  }
  std::vector<CompileError> errors;
  for (const std::string& name : undefined)
    errors.push_back({.message = "undefined symbol in device code: " + printable(demangled(name))});
  return errors;
}

}  // namespace rocroot
