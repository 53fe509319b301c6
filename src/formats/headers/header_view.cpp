// Finds the host's standard headers, and writes the virtual file system that header_view.h describes.
#include "formats/headers/header_view.h"

#include <fcntl.h>

#include "base/containers.h"
#include "base/json.h"
#include "formats/headers/libclang.h"
#include "model/api/public_interface.h"

namespace rocroot {
namespace {

enum class HostFolderKind {
  cxx_library,  // shown whole, and only to C++
  compiler,     // shown whole
  shared,       // such as /usr/include: only the names under `host-headers` are shown
};

struct HostFolder {
  fs::path path;
  HostFolderKind kind;
};

// A header by which one of the host's folders is found.
struct Landmark {
  std::string_view header;
  HostFolderKind kind;
  bool is_essential = false;  // without the others, C headers can still be compared
};

// In the order of the compiler's search.
constexpr std::array landmarks{
    Landmark{"cstddef", HostFolderKind::cxx_library},
    Landmark{"bits/c++config.h", HostFolderKind::cxx_library},
    Landmark{"stdarg.h", HostFolderKind::compiler, true},
    Landmark{"bits/types.h", HostFolderKind::shared},
    Landmark{"asm/types.h", HostFolderKind::shared},
    Landmark{"features.h", HostFolderKind::shared, true},
};

// Systems differ in where they keep these folders, so the parser is asked where it finds each landmark.
std::vector<HostFolder> find_host_folders() {
  std::string text;
  for (const Landmark& landmark : landmarks) text += fmt::format("#include <{}>\n", landmark.header);
  Strings arguments{"-xc++"};
  if (const auto resources = bundled_resource_folder())
    append(arguments, Strings{"-resource-dir", *resources});
  const ParsedSource source("landmarks.cpp", text, arguments);
  std::map<std::string, std::string> found;
  for_each_child(source.root(), [&](CXCursor cursor) {
    if (cursor.kind != CXCursor_InclusionDirective) return;
    found.try_emplace(name_of_cursor(cursor),
                      take_text(libclang().getFileName(libclang().getIncludedFile(cursor))));
  });

  std::vector<HostFolder> folders;
  for (const Landmark& landmark : landmarks) {
    const std::string& file = found[std::string(landmark.header)];
    if (file.empty() && !landmark.is_essential) continue;
    if (file.empty()) {
      throw ParserError(fmt::format("this machine has no <{}>; install libc6-dev and libclang-common-19-dev",
                                    landmark.header));
    }
    const fs::path path = fs::canonical(file.substr(0, file.size() - landmark.header.size()));
    const bool is_known = any_of(folders, [&](const HostFolder& folder) { return folder.path == path; });
    if (!is_known) folders.push_back({path, landmark.kind});
  }
  return folders;
}

const std::vector<HostFolder>& host_folders() {
  static const std::vector<HostFolder> folders = find_host_folders();
  return folders;
}

std::string virtual_host_folder(size_t index) { return fmt::format("{}{}", host_view_folder, index); }

// One entry of the overlay file.
struct OverlayRoot {
  std::string name;
  std::string real_path;

  static void fields(auto& self, auto& field) {
    field("name", self.name);
    field("type", std::string(fs::is_directory(self.real_path) ? "directory-remap" : "file"));
    field("external-contents", self.real_path);
  }
};

struct Overlay {
  std::vector<OverlayRoot> roots;

  static void fields(auto& self, auto& field) {
    field("version", 0);
    field("use-external-names", false);
    field("fallthrough", false);
    field("roots", self.roots);
  }
};

Overlay overlay_for(const fs::path& release_headers) {
  Overlay overlay{{{std::string(release_view_folder), release_headers}}};
  const Strings allowed_names = interface_data().texts("host-headers");
  for (size_t i = 0; i < host_folders().size(); ++i) {
    const HostFolder& folder = host_folders()[i];
    if (folder.kind != HostFolderKind::shared) {
      overlay.roots.push_back({virtual_host_folder(i), folder.path});
      continue;
    }
    for (const std::string& name : allowed_names) {
      if (status_of(folder.path / name))
        overlay.roots.push_back({virtual_host_folder(i) + "/" + name, folder.path / name});
    }
  }
  return overlay;
}

// What clang's driver adds to a HIP compile when it has found a ROCm. Every release knows this GPU.
Strings gpu_arguments() {
  Strings arguments =
      words("-xhip -std=gnu++17 --cuda-device-only --offload-arch=gfx90a -nogpulib -nogpuinc");
  for (size_t i = 0; i < host_folders().size(); ++i) {
    if (host_folders()[i].kind != HostFolderKind::compiler) continue;
    append(arguments, Strings{"-isystem" + virtual_host_folder(i) + "/cuda_wrappers", "-include",
                              virtual_host_folder(i) + "/__clang_hip_runtime_wrapper.h"});
  }
  return arguments;
}

void write_new_file(const fs::path& path, std::string_view text) {
  make_folders(path.parent_path());
  File(path, O_WRONLY | O_CREAT | O_EXCL).write_at(0, text);
}

}  // namespace

std::string parser_identity() {
  Strings parts{take_text(libclang().getClangVersion())};
  for (const HostFolder& folder : host_folders()) parts.push_back(folder.path);
  return join(parts);
}

HeaderView::HeaderView(const HeaderTexts& texts, Strings macros) : macros_(std::move(macros)) {
  append(macros_, interface_data().at("headers").texts("defines"));
  const fs::path folder = work_.path() / "include";
  for (const auto& [name, text] : texts) write_new_file(folder / name, text);
  write_new_file(work_.path() / "overlay.json", to_json(overlay_for(folder)));
}

Strings HeaderView::compiler_arguments(HeaderLanguage language) const {
  Strings arguments{"-nostdinc", "-ivfsoverlay", work_.path() / "overlay.json"};
  append(arguments, Strings{"-w", "-ferror-limit=0", "-fno-spell-checking"});
  // A header can otherwise crash the parser on purpose, with `#pragma clang __debug crash`.
  append(arguments, Strings{"-Xclang", "-disable-pragma-debug-crash"});
  if (language == HeaderLanguage::cxx) {
    append(arguments, Strings{"-xc++", "-std=gnu++17"});
  } else if (language == HeaderLanguage::c) {
    append(arguments, Strings{"-xc", "-std=gnu17"});
  } else {
    append(arguments, gpu_arguments());
  }
  for (const std::string& name : macros_) arguments.push_back("-D" + name);
  arguments.push_back("-I" + std::string(release_view_folder));
  for (size_t i = 0; i < host_folders().size(); ++i) {
    if (language == HeaderLanguage::c && host_folders()[i].kind == HostFolderKind::cxx_library) continue;
    arguments.push_back("-isystem" + virtual_host_folder(i));
  }
  return arguments;
}

}  // namespace rocroot
