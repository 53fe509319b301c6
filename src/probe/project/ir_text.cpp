// LLVM prints one instruction or definition on each line, in a fixed form:
//
//   %struct.Tile = type { [16 x float], i32 }
//   @tile = internal addrspace(3) global %struct.Tile undef, align 16
//   define amdgpu_kernel void @fill(ptr addrspace(1) %0) #0 {
//     %2 = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 %1), !range !7
//   }
//   attributes #0 = { "target-features"="+wavefrontsize64" }
//
// An instruction that is misread here gives a module that does not compile, and its file is then compiled
// for real. So a new form of IR costs time, and does not change a verdict.
#include "probe/project/ir_text.h"

#include <array>
#include <bit>
#include <map>

#include "base/containers.h"
#include "base/error.h"
#include "base/yaml.h"

namespace rocroot {
namespace {

// Of the keyword, number, string or name that `text` starts with, such as @"a b" or %struct.Tile.
size_t ir_word_length(std::string_view text) {
  size_t length = !text.empty() && contains(std::string_view("@%!#"), text[0]) ? 1 : 0;
  if (text.substr(length).starts_with('"')) return std::min(text.find('"', length + 1), text.size() - 1) + 1;
  while (length < text.size() &&
         (is_identifier_char(text[length]) || contains(std::string_view(".$-"), text[length])))
    ++length;
  return length;
}

std::string_view ir_word(std::string_view text) { return text.substr(0, ir_word_length(text)); }

bool skip_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

struct TypeLayout {
  uint64_t size = 0;
  uint64_t alignment = 1;
};

uint64_t rounded_up(uint64_t size, uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

// A function or a global variable.
struct IrSymbol {
  bool is_kernel = false;
  bool calls_through_pointer = false;
  uint64_t shared_memory = 0;
  uint64_t stack = 0;
  std::set<std::string_view> names;  // of the symbols that it uses
};

class IrReader {
 public:
  explicit IrReader(std::string_view ir) : lines_(split(ir, '\n')) {
    for (std::string_view line : lines_) {
      skip_prefix(line, "attributes ");
      if (line.starts_with('%') || line.starts_with('!') || line.starts_with('#'))
        definitions_[ir_word(line)] = after(line, " = ");
      if (line.starts_with("declare ")) definitions_[first_symbol(line)] = before(line, " #");
    }
  }

  IrSurvey read() {
    IrSymbol* function = nullptr;
    for (const std::string_view line : lines_) {
      if (line.starts_with("define ")) {
        function = &open_function(line);
      } else if (line.starts_with("  ") && function) {
        read_instruction(trim(line), *function);
      } else if (line.starts_with('@')) {
        read_variable(line);
      } else if (line.starts_with("declare ") && !first_symbol(line).starts_with("@llvm.")) {
        survey_.has_doubtful_code = true;
      }
    }
    for (const auto& [name, symbol] : symbols_) {
      survey_.stack = std::max(survey_.stack, symbol.stack);
      if (symbol.is_kernel) add_up_memory(symbol);
    }
    return std::move(survey_);
  }

 private:
  static std::string_view first_symbol(std::string_view line) {
    return ir_word(line.substr(std::min(line.find('@'), line.size())));
  }

  static void note_uses(std::string_view text, IrSymbol& user) {
    for (size_t at = text.find('@'); at != std::string_view::npos; at = text.find('@', at + 1))
      user.names.insert(ir_word(text.substr(at)));
  }

  IrSymbol& open_function(std::string_view line) {
    const std::string_view* attributes = nullptr;
    if (has(line, " #")) attributes = lookup(definitions_, ir_word(line.substr(line.rfind(" #") + 1)));
    features_ = attributes ? before(after(*attributes, "\"target-features\"=\""), "\"") : "";
    IrSymbol& function = symbols_[first_symbol(line)];
    function.is_kernel = has(before(line, "@"), "amdgpu_kernel");
    if (!function.is_kernel) any_callee_.names.insert(first_symbol(line));
    return function;
  }

  void read_variable(std::string_view line) {
    IrSymbol& variable = symbols_[ir_word(line)];
    std::string_view rest = after(line, " = ");
    note_uses(rest, variable);
    if (has(before(rest, "global "), "addrspace(3)")) {
      rest = after(rest, "global ");
      // Its alignment is the most padding that can come before it.
      variable.shared_memory = take_type(rest).value_or(TypeLayout()).size +
                               parse_number(leading_identifier(after(rest, "align "))).value_or(0);
    } else if (rest.starts_with("external ") || has(rest, "addrspace(3) @")) {
      survey_.has_doubtful_code = true;
    }
  }

  void read_instruction(std::string_view instruction, IrSymbol& function) {
    static const Strings harmless = embedded_yaml("compiling.yaml").texts("harmless-intrinsics");
    if (instruction.starts_with('%')) instruction = after(instruction, " = ");
    skip_prefix(instruction, "tail ");
    note_uses(instruction, function);

    if (skip_prefix(instruction, "alloca ")) {
      function.stack += take_type(instruction).value_or(TypeLayout()).size;
      if (instruction.starts_with(", i")) survey_.has_doubtful_code = true;
    } else if (instruction.starts_with("addrspacecast ")) {
      if (has(before(instruction, " to "), "addrspace(") && has(after(instruction, " to "), "addrspace("))
        survey_.has_doubtful_code = true;
    } else if (instruction.starts_with("call ")) {
      const std::string_view callee = first_symbol(instruction);
      const auto is_callee = [&](const std::string& prefix) { return callee.starts_with(prefix); };
      const bool is_assembly = has(instruction, " asm ");
      const bool is_direct = !callee.empty() && after(instruction, callee).starts_with('(');
      if (!is_assembly && !is_direct) function.calls_through_pointer = true;
      if (is_assembly || (callee.starts_with("@llvm.") && !any_of(harmless, is_callee)))
        survey_.instructions.insert(set_apart(instruction));
    } else {
      constexpr std::array atomics{"atomicrmw ", "cmpxchg ", "fence ", "load atomic ", "store atomic "};
      if (any_of(atomics, [&](std::string_view opcode) { return instruction.starts_with(opcode); }))
        survey_.instructions.insert(set_apart(instruction));
    }
  }

  // Each value that the instruction takes from its function becomes an argument. Arguments differ from lane
  // to lane and are not constants, which is the hardest case for a back end. The result is returned, so
  // that the instruction is not dropped.
  LoneInstruction set_apart(std::string_view text) {
    const bool is_call = text.starts_with("call ");
    LoneInstruction lone{.result_type = is_call ? "" : "void", .is_assembly = has(text, " asm ")};
    std::string instruction;
    Strings arguments;
    std::string_view last_type;
    while (!text.empty() && !text.starts_with(", !") && !text.starts_with(" #")) {
      const std::string_view start = text;
      // A value follows its type, and both may be called %1.
      if (text[0] == ',' || text[0] == '(') last_type = "";
      if (last_type.empty() && take_type(text)) {
        last_type = start.substr(0, start.size() - text.size());
        if (lone.result_type.empty()) lone.result_type = last_type;
        instruction += last_type;
        continue;
      }
      std::string_view word = text.substr(0, std::max<size_t>(1, ir_word_length(text)));
      // An attribute such as range(i32 0, 1024) may hold a type that is no operand's.
      if (is_letter(word[0]) && text.substr(word.size()).starts_with('('))
        word = text.substr(0, before(text, ")").size());
      text.remove_prefix(word.size());

      const std::string_view* definition = lookup(definitions_, word);
      if (word[0] == '@' && definition) lone.declaration = *definition;
      if (word[0] == '%') {
        instruction += fmt::format("%a{}", arguments.size());
        arguments.push_back(fmt::format("{} %a{}", last_type, arguments.size()));
      } else {
        instruction += word[0] == '!' && definition ? *definition : word;
      }
    }
    const std::string body = lone.result_type == "void"
                                 ? instruction + "\nret void"
                                 : fmt::format("%result = {}\nret {} %result", instruction, lone.result_type);
    lone.definition =
        fmt::format("({}) \"target-features\"=\"{}\" {{\n{}\n}}", join(arguments), features_, body);
    return lone;
  }

  // Removes the type that `text` starts with. If it starts with none, it stays as it is.
  std::optional<TypeLayout> take_type(std::string_view& text) {
    std::string_view rest = text;
    std::optional<TypeLayout> layout;
    if (rest.starts_with("{ ") || rest.starts_with("<{ ")) {
      layout = take_struct(rest);
    } else if (rest.starts_with('[') || rest.starts_with('<')) {
      layout = take_sequence(rest);
    } else {
      layout = layout_of_name(ir_word(rest));
      rest.remove_prefix(ir_word_length(rest));
    }
    if (!layout) return std::nullopt;
    if (skip_prefix(rest, " addrspace(")) rest = after(rest, ")");
    text = rest;
    return layout;
  }

  // A packed struct is measured as if it were padded.
  std::optional<TypeLayout> take_struct(std::string_view& text) {
    const bool is_packed = skip_prefix(text, "<");
    skip_prefix(text, "{ ");
    TypeLayout whole;
    while (const auto field = take_type(text)) {
      whole.size = rounded_up(whole.size, field->alignment) + field->size;
      whole.alignment = std::max(whole.alignment, field->alignment);
      if (!skip_prefix(text, ", ")) break;
    }
    if (!skip_prefix(text, is_packed ? " }>" : " }")) return std::nullopt;
    return TypeLayout{rounded_up(whole.size, whole.alignment), whole.alignment};
  }

  // An array, [4 x i32], or a vector, <4 x i32>.
  std::optional<TypeLayout> take_sequence(std::string_view& text) {
    const bool is_vector = text.starts_with('<');
    const auto count = parse_number(leading_identifier(text.substr(1)));
    if (!count) return std::nullopt;
    text = after(text, " x ");
    const auto element = take_type(text);
    if (!element || !skip_prefix(text, is_vector ? ">" : "]")) return std::nullopt;
    const uint64_t size = *count * element->size;
    return is_vector ? TypeLayout{std::bit_ceil(size), std::bit_ceil(size)}
                     : TypeLayout{size, element->alignment};
  }

  std::optional<TypeLayout> layout_of_name(std::string_view name) {
    static const std::map<std::string_view, uint64_t> sizes{{"void", 1},  {"half", 2},   {"bfloat", 2},
                                                            {"float", 4}, {"double", 8}, {"ptr", 8}};
    if (const uint64_t* size = lookup(sizes, name)) return TypeLayout{*size, *size};
    if (const auto bits = name.starts_with('i') ? parse_number(name.substr(1)) : std::nullopt) {
      const uint64_t size = std::bit_ceil((*bits + 7) / 8);
      return TypeLayout{size, size};
    }
    if (!name.starts_with('%') || !definitions_.contains(name)) return std::nullopt;
    if (struct_layouts_.try_emplace(name).second) {
      std::string_view fields = after(definitions_.at(name), "type ");
      struct_layouts_[name] = take_type(fields).value_or(TypeLayout());
    }
    return struct_layouts_.at(name);
  }

  void add_up_memory(const IrSymbol& kernel) {
    uint64_t shared_memory = 0;
    uint64_t stack = 0;
    std::set<const IrSymbol*> reached{&kernel};
    for (std::vector<const IrSymbol*> open{&kernel}; !open.empty();) {
      const IrSymbol* symbol = open.back();
      open.pop_back();
      shared_memory += symbol->shared_memory;
      stack += symbol->stack;
      if (symbol->calls_through_pointer && reached.insert(&any_callee_).second) open.push_back(&any_callee_);
      for (const std::string_view name : symbol->names) {
        const IrSymbol* used = lookup(symbols_, name);
        if (used && reached.insert(used).second) open.push_back(used);
      }
    }
    survey_.shared_memory = std::max(survey_.shared_memory, shared_memory);
    survey_.stack = std::max(survey_.stack, stack);
  }

  std::vector<std::string_view> lines_;
  // Of types, metadata, groups of attributes and declared functions, by name.
  std::map<std::string_view, std::string_view> definitions_;
  std::map<std::string_view, TypeLayout> struct_layouts_;
  std::map<std::string_view, IrSymbol> symbols_;
  IrSymbol any_callee_;        // stands for what a pointer may call, and so uses every function
  std::string_view features_;  // of the function that is being read
  IrSurvey survey_;
};

}  // namespace

IrSurvey survey_ir(std::string_view ir) { return IrReader(ir).read(); }

std::string module_of(const std::vector<LoneInstruction>& instructions) {
  Strings declarations;
  std::string functions;
  size_t count = 0;
  for (const LoneInstruction& each : instructions) {
    add_once(declarations, each.declaration);
    // The optimizer may copy assembly, which is an error if it defines a label.
    for (int copy = 0; copy < (each.is_assembly ? 2 : 1); ++copy, ++count)
      functions += fmt::format("define {} @lone{}{}\n", each.result_type, count, each.definition);
  }
  return functions + join(declarations, "\n");
}

}  // namespace rocroot
