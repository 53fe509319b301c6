// Reads the kernels of files that hold GPU code: fat libraries and programs, bundles, kpacks and code
// objects.
#pragma once

#include "formats/device/decoder.h"
#include "model/tree/content.h"

namespace rocroot {

struct DeviceFile {
  std::string path;
  const Content* content = nullptr;
  // Of a kpack: the libraries whose code is to be read, by the names that it knows them by.
  std::map<std::string, std::string> libraries;
};

struct KernelQuery {
  enum class Depth {
    figures,       // nothing is decoded
    traps,         // only the kernels that may only trap are
    instructions,  // all code is
  };

  Targets targets;  // none means all
  Depth depth = Depth::figures;

  bool wants(const Target& code) const;
};

// On every core. The result is in the order of the files.
KernelInventory read_kernels(const std::vector<DeviceFile>& files, const KernelQuery& query,
                             GpuDecoder& decoder);

}  // namespace rocroot
