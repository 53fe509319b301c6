#include "fuzz/targets.h"

#include <cstdlib>

#include "analysis/checks/audit.h"
#include "analysis/diff/diff.h"
#include "base/binary.h"
#include "base/json.h"
#include "commands/stages/prepare.h"
#include "formats/build_files/cmake.h"
#include "formats/build_files/pkgconfig.h"
#include "formats/build_files/shebang.h"
#include "formats/device/bundle.h"
#include "formats/device/kernel_reader.h"
#include "formats/device/kpack.h"
#include "formats/elf/edit.h"
#include "formats/elf/reader.h"
#include "formats/elf/search_path.h"
#include "formats/recipe/recipe.h"
#include "formats/slim/proof.h"
#include "model/kernels/changes.h"
#include "model/kernels/names.h"
#include "probe/scan/text_scan.h"
#include "source/index/extract.h"
#include "source/index/indexer.h"

namespace rocroot {
namespace {

// The edit may be refused, and so may its proof, but neither may crash.
void fuzz_longer_search_path(std::string_view original) {
  try {
    const File edited = File::temporary(fs::temp_directory_path());
    write_with_search_path(original, {std::string(100, '/'), SearchTag::rpath, {"libmore.so"}}, edited);
    prove_loads_alike(original, Mapping(edited).bytes());
  } catch (const Error&) {
    return;
  }
}

// An edit in place must overwrite nothing but the old search path.
void fuzz_elf_edit(std::string_view original) {
  fuzz_longer_search_path(original);
  std::string bytes(original);
  const auto patch = patch_search_path(bytes, "$ORIGIN");
  if (!patch) return;
  const std::string old = *parse_elf(bytes).dynamic->search_path() + '\0';
  if (bytes.compare(patch->offset, patch->bytes.size(), old, 0, patch->bytes.size()) != 0 ||
      patch->bytes.size() > old.size())
    std::abort();
  parse_elf(bytes.replace(patch->offset, patch->bytes.size(), patch->bytes));
}

void fuzz_manifest(std::string_view bytes) {
  const Manifest manifest = parse_manifest(bytes);
  Analysis analysis(manifest);
  run_audit(analysis);
  const Manifest again = parse_manifest(manifest_json(manifest));
  if (manifest_json(again) != manifest_json(manifest) || !diff_trees(manifest, again, {}).changes.empty())
    std::abort();
}

void fuzz_recipe(std::string_view bytes) {
  // An absolute path in a recipe would have the fuzzer walk this machine's folders.
  if (has(bytes, " /") || has(bytes, "..") || has(bytes, "\\") || has(bytes, "\"/") || has(bytes, "'/") ||
      has(bytes, "[/") || has(bytes, ",/") || has(bytes, "\t/"))
    return;
  Recipe recipe = parse_recipe("/nonexistent/recipe.yaml", std::string(bytes), {});
  check_recipe_steps(recipe);
}

void fuzz_bundle(std::string_view bytes) { read_bundles(bytes); }

// LLVM's disassembler is not fuzzed: it is known to crash, and so runs in a process of its own.
void fuzz_kernels(std::string_view bytes) {
  const Content content = content_in_memory(std::string(bytes));
  GpuDecoder unused;
  const KernelInventory inventory = read_kernels({{"a.co", &content, {{"a", "liba.so"}}}}, {}, unused);
  const KernelChanges changes = sum_up(match_kernels(inventory.code, inventory.code));
  if (changes.worse.size() + changes.gone + changes.added > 0) std::abort();
  for (const GpuCode& code : inventory.code) {
    for (const Kernel& kernel : code.kernels) template_arguments(plain_kernel_name(*kernel.symbol));
  }
}

void fuzz_kpack(std::string_view bytes) {
  if (bytes.starts_with('K')) {
    read_kpack_units(bytes);
  } else {
    read_kpack_reference(bytes);
  }
}

void fuzz_text(std::string_view bytes) {
  read_cmake(bytes);
  read_pkgconfig(bytes);
  scan_text(bytes, "file");
  if (!unusual_interpreter(bytes).empty()) with_portable_shebang(bytes);
}

void fuzz_slim(std::string_view bytes) {
  const SlimChoice choice{{Target("gfx90a")}, true, true};
  if (const auto slim = slim_file(bytes, choice)) prove_slim_file(bytes, slim->joined(), choice);
}

// Whatever can be indexed must give the same files, with the same hashes, when it is read again.
void fuzz_archive(std::string_view bytes) {
  // A few bytes can declare gigabytes, which would only slow the fuzzer.
  constexpr uint64_t most_bytes = 1 << 20;
  const File archive = File::temporary(fs::temp_directory_path());
  archive.write_at(0, bytes);
  const auto read_small_members = [&](const ArchiveVisitor& visitor) {
    ArchiveVisitor limited = visitor;
    limited.member = [&](ArchiveMember member) {
      if (member.size > most_bytes) fail("too large to fuzz");
      return visitor.member(std::move(member));
    };
    read_archive(archive, limited);
  };
  const auto index = from_binary<Index>(to_binary(make_index(read_small_members, {}).index));

  std::string room(most_bytes, '\0');
  Extraction wanted;
  for (size_t i = 0; i < index.files.size(); ++i) {
    if (index.files[i].size > 0) wanted[i].destinations = {{.memory = room.data()}};
  }
  try {
    Progress progress("", ProgressUnit::bytes);
    extract_in_order([&](const ArchiveVisitor& visitor) { read_archive(archive, visitor); }, index, wanted,
                     progress);
  } catch (const Error&) {
    std::abort();
  }
}

}  // namespace

void fuzz(std::string_view target, std::string_view bytes) {
  static const std::map<std::string_view, void (*)(std::string_view)> targets{
      {"archive", fuzz_archive}, {"bundle", fuzz_bundle}, {"elf", fuzz_elf_edit},
      {"kernels", fuzz_kernels}, {"kpack", fuzz_kpack},   {"manifest", fuzz_manifest},
      {"recipe", fuzz_recipe},   {"slim", fuzz_slim},     {"text", fuzz_text}};
  try {
    targets.at(target)(bytes);
  } catch (const Error&) {
    return;
  }
}

}  // namespace rocroot
