#include "formats/device/decoder.h"

#include "base/binary.h"
#include "base/containers.h"

namespace rocroot {
namespace {

std::string request_for(const std::string& processor, const std::vector<std::string_view>& functions) {
  DecodeRequest request{processor};
  for (const std::string_view code : functions) {
    request.code += code;
    request.sizes.push_back(code.size());
  }
  return to_binary(request);
}

uint64_t undecoded_words(const DecodeAnswer& answer) {
  if (answer.status != DecodeAnswer::Status::decoded) return UINT64_MAX;
  uint64_t words = 0;
  for (const Instructions& function : answer.functions) words += function.undecoded;
  return words;
}

std::string failure_text(DecodeAnswer::Status status) {
  if (status == DecodeAnswer::Status::crashed) return "LLVM's disassembler crashed on the code";
  const char* cause = status == DecodeAnswer::Status::no_llvm ? "there is no libLLVM 19 or later"
                                                              : "no LLVM here knows the GPU";
  return fmt::format("{}; ROCROOT_LIBLLVM names another", cause);
}

}  // namespace

GpuDecoder::GpuDecoder(std::string uses, std::function<std::string()> find_release_llvm)
    : uses_(std::move(uses)), find_release_llvm_(std::move(find_release_llvm)) {}

DecodedCode GpuDecoder::decode(const Target& target, const std::vector<std::string_view>& functions) {
  const std::string processor(target.processor());
  if (const std::lock_guard lock(mutex_); failures_.contains(processor))
    return {.failure = failures_[processor]};

  DecodeAnswer answer = best_answer(request_for(processor, functions));
  if (answer.status == DecodeAnswer::Status::decoded) return {std::move(answer.functions)};

  const std::string failure = failure_text(answer.status);
  const std::lock_guard lock(mutex_);
  if (answer.status != DecodeAnswer::Status::crashed) failures_[processor] = failure;
  return {.failure = failure};
}

std::string GpuDecoder::end_instruction(const Target& target, const std::vector<std::string_view>& kernels) {
  constexpr size_t its_size = 4;
  const std::string processor(target.processor());
  if (const std::lock_guard lock(mutex_); end_instructions_.contains(processor))
    return end_instructions_[processor];

  std::vector<std::string_view> last_words;
  for (const std::string_view code : kernels) {
    if (code.size() >= its_size) add_once(last_words, code.substr(code.size() - its_size));
  }
  const std::vector<Instructions> decoded = decode(target, last_words).functions;
  for (size_t i = 0; i < decoded.size(); ++i) {
    if (!decoded[i].ends) continue;
    const std::lock_guard lock(mutex_);
    return end_instructions_[processor] = last_words[i];
  }
  return "";
}

DecodeAnswer GpuDecoder::best_answer(const std::string& request) {
  try {
    DecodeAnswer first = ask(of_machine, request);
    if (undecoded_words(first) == 0 || !has_release_llvm()) return first;
    DecodeAnswer second = ask(of_release, request);
    return undecoded_words(second) < undecoded_words(first) ? second : first;
  } catch (const Error& error) {
    // A process that cannot be started must not be taken for damage in the code.
    throw Error("cannot decode instructions: " + error.message(), Error::Cause::machine);
  }
}

DecodeAnswer GpuDecoder::ask(Llvm llvm, const std::string& request) {
  std::unique_ptr<Helper> helper;
  if (const std::lock_guard lock(mutex_); !idle_[llvm].empty()) {
    helper = std::move(idle_[llvm].back());
    idle_[llvm].pop_back();
  }
  if (!helper)
    helper = std::make_unique<Helper>(
        Strings{"/proc/self/exe", std::string(disassembler_argument), libraries_[llvm], uses_});
  const std::optional<std::string> answer = helper->ask(request);
  if (!answer) return {DecodeAnswer::Status::crashed};
  const std::lock_guard lock(mutex_);
  idle_[llvm].push_back(std::move(helper));
  return from_binary<DecodeAnswer>(*answer);
}

bool GpuDecoder::has_release_llvm() {
  if (!find_release_llvm_) return false;
  std::call_once(sought_release_llvm_, [&] { libraries_[of_release] = find_release_llvm_(); });
  return !libraries_[of_release].empty();
}

}  // namespace rocroot
