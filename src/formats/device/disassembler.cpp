// LLVM takes about a microsecond for an instruction, and a library has millions of them for each GPU. Most
// are repeats, so each answer is remembered under the instruction's bytes.
#include "formats/device/disassembler.h"

#include <dlfcn.h>
#include <llvm-c/Disassembler.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <unordered_map>

#include "base/binary.h"
#include "base/containers.h"
#include "base/files.h"
#include "base/process.h"

namespace rocroot {
namespace {

constexpr size_t word_size = 4;

void* open_llvm(const std::string& path) {
  constexpr int oldest_llvm = 19;
  constexpr int newest_llvm = 40;
  Strings names{path.empty() ? environment("ROCROOT_LIBLLVM").value_or("") : path};
  if (names[0].empty()) {
    names.clear();
    for (int version = newest_llvm; version >= oldest_llvm; --version)
      names.push_back(fmt::format("libLLVM.so.{}.1", version));
  }
  for (const std::string& name : names) {
    if (void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
  }
  return nullptr;
}

// What the name of an instruction says about it.
struct Mnemonic {
  bool is_matrix = false;
  bool ends = false;
  bool traps = false;
  bool calls = false;
  Strings used;  // it has two names if it issues two operations at once
};

// LLVM ends some names with their encoding, which the ISA's manuals leave out.
bool is_asked_about(const std::string& name, const std::string& uses) {
  const std::string_view without_encoding = before(before(name, "_e32"), "_e64");
  return wildcard_match(uses, name) || wildcard_match(uses, without_encoding);
}

Mnemonic classify(const std::string& names, const std::string& uses) {
  const auto is_any_of = [&](const Strings& patterns) { return any_wildcard_match(patterns, names); };
  Mnemonic mnemonic{.is_matrix = is_any_of({"v_mfma_*", "v_smfmac_*", "v_wmma_*", "v_swmmac_*"}),
                    .ends = names == "s_endpgm",
                    .traps = names == "s_trap",
                    .calls = is_any_of({"s_swappc_*", "s_swap_pc_*", "s_call_*"})};
  for (const std::string& name : words(names)) {
    if (is_asked_about(name, uses)) mnemonic.used.push_back(name);
  }
  return mnemonic;
}

struct Decoded {
  uint16_t mnemonic = 0;
  uint8_t size = 0;  // 0 if the bytes are no instruction
};

// A fixed table, in which a new instruction takes the place of an older one with the same hash.
class RememberedInstructions {
 public:
  std::optional<Decoded> find(uint8_t gpu, std::string_view code) {
    // No instruction is the start of a longer one, so at most one length can match.
    for (size_t size = word_size; size <= std::min(sizeof(Words), code.size()); size += word_size) {
      const Words words = words_of(code, size);
      const Slot& slot = slot_of(gpu, words);
      if (slot.size == size && slot.gpu == gpu && slot.words == words)
        return Decoded{slot.mnemonic, slot.size};
    }
    return std::nullopt;
  }

  void add(uint8_t gpu, std::string_view code, Decoded decoded) {
    if (decoded.size == 0 || decoded.size > sizeof(Words)) return;
    const Words words = words_of(code, decoded.size);
    slot_of(gpu, words) = {words, decoded.mnemonic, decoded.size, gpu};
  }

 private:
  using Words = std::array<uint32_t, 3>;
  struct Slot {
    Words words;
    uint16_t mnemonic;
    uint8_t size;
    uint8_t gpu;
  };
  static constexpr unsigned hash_bits = 21;

  static Words words_of(std::string_view code, size_t size) {
    Words words{};
    for (size_t i = 0; i < size / word_size; ++i) std::memcpy(&words[i], &code[i * word_size], word_size);
    return words;
  }

  Slot& slot_of(uint8_t gpu, const Words& words) {
    constexpr uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
    uint64_t hash = gpu;
    for (const uint32_t word : words) hash = (hash + word) * odd_multiplier;
    return slots_.get()[hash >> (64 - hash_bits)];
  }

  // calloc's pages cost nothing until they are used.
  std::unique_ptr<Slot, void (*)(void*)> slots_{
      static_cast<Slot*>(std::calloc(size_t{1} << hash_bits, sizeof(Slot))), std::free};
};

class Disassembler {
 public:
  Disassembler(const std::string& library, std::string uses) : uses_(std::move(uses)) {
    void* llvm = open_llvm(library);
    if (!llvm) return;
    for (const char* part : {"TargetInfo", "TargetMC", "Disassembler"}) {
      void* initialize = dlsym(llvm, fmt::format("LLVMInitializeAMDGPU{}", part).c_str());
      if (!initialize) return;
      reinterpret_cast<void (*)()>(initialize)();
    }
    create_ = reinterpret_cast<decltype(create_)>(dlsym(llvm, "LLVMCreateDisasmCPU"));
    decode_ = reinterpret_cast<decltype(decode_)>(dlsym(llvm, "LLVMDisasmInstruction"));
  }

  DecodeAnswer answer(const DecodeRequest& request) {
    if (!create_ || !decode_) return {DecodeAnswer::Status::no_llvm};
    if (!gpus_.contains(request.processor)) add_gpu(request.processor);
    const Gpu& gpu = gpus_.at(request.processor);
    if (!gpu.context) return {DecodeAnswer::Status::unknown_gpu};
    DecodeAnswer answer{DecodeAnswer::Status::decoded};
    ByteReader code(request.code);
    for (const uint64_t size : request.sizes)
      answer.functions.push_back(count_instructions(gpu, code.take(size)));
    return answer;
  }

 private:
  struct Gpu {
    LLVMDisasmContextRef context = nullptr;  // it lasts as long as the process
    uint8_t number = 0;
  };

  // LLVM ends the process if it does not know the GPU, so a copy of this one tries it first.
  void add_gpu(const std::string& processor) {
    const auto create = [&] {
      return create_("amdgcn-amd-amdhsa", processor.c_str(), nullptr, 0, nullptr, nullptr);
    };
    const pid_t copy = fork();
    if (copy == 0) _exit(create() ? 0 : 1);
    int status = 1;
    if (copy > 0) waitpid(copy, &status, 0);
    gpus_[processor] = status == 0 ? Gpu{create(), known_gpus_++} : Gpu();
  }

  Instructions count_instructions(const Gpu& gpu, std::string_view code) {
    Instructions counted;
    while (code.size() >= word_size) {
      std::optional<Decoded> decoded = remembered_.find(gpu.number, code);
      if (!decoded) {
        decoded = ask_llvm(gpu, code);
        remembered_.add(gpu.number, code, *decoded);
      }
      if (decoded->size == 0) {
        ++counted.undecoded;
      } else {
        add(mnemonics_[decoded->mnemonic], counted);
      }
      code.remove_prefix(std::clamp<size_t>(decoded->size, word_size, code.size()));
    }
    return counted;
  }

  static void add(const Mnemonic& mnemonic, Instructions& counted) {
    ++counted.count;
    counted.matrix += mnemonic.is_matrix ? 1 : 0;
    counted.ends |= mnemonic.ends;
    counted.traps |= mnemonic.traps;
    counted.calls |= mnemonic.calls;
    for (const std::string& name : mnemonic.used) ++counted.used[name];
  }

  // LLVM writes "\tv_add_f32_e32 v0, v1, v2", or "\tv_dual_mov_b32 v0, 0 :: v_dual_add_f32 v1, v2, v3".
  Decoded ask_llvm(const Gpu& gpu, std::string_view code) {
    std::array<char, 512> text;
    auto* bytes = reinterpret_cast<uint8_t*>(const_cast<char*>(code.data()));
    const size_t size = decode_(gpu.context, bytes, code.size(), 0, text.data(), text.size());
    if (size == 0) return {};
    const std::string_view line = trim(text.data());
    std::string names(leading_identifier(line));
    if (has(line, " :: ")) names.append(" ").append(leading_identifier(after(line, " :: ")));
    const auto [known, is_new] = numbers_.try_emplace(names, mnemonics_.size());
    if (is_new) mnemonics_.push_back(classify(names, uses_));
    return {known->second, static_cast<uint8_t>(size)};
  }

  std::string uses_;
  decltype(&LLVMCreateDisasmCPU) create_ = nullptr;
  decltype(&LLVMDisasmInstruction) decode_ = nullptr;
  std::map<std::string, Gpu> gpus_;
  uint8_t known_gpus_ = 0;
  std::vector<Mnemonic> mnemonics_;
  std::unordered_map<std::string, uint16_t> numbers_;  // the index in mnemonics_
  RememberedInstructions remembered_;
};

}  // namespace

void serve_disassembler(const std::string& library, const std::string& uses) {
  Disassembler disassembler(library, uses);
  answer_messages([&](std::string_view request) {
    return to_binary(disassembler.answer(from_binary<DecodeRequest>(request)));
  });
}

}  // namespace rocroot
