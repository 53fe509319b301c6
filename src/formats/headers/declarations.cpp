// Reads functions, variables, typedefs, records and enums from libclang's cursors.
#include "formats/headers/declarations.h"

#include "base/containers.h"
#include "base/error.h"
#include "formats/headers/restrictions.h"
#include "model/api/type_text.h"

namespace rocroot {
namespace {

constexpr uint64_t bits_in_byte = 8;

bool is_private_member(CXCursor cursor) { return libclang().getCXXAccessSpecifier(cursor) == CX_CXXPrivate; }

bool is_protected_member(CXCursor cursor) {
  return libclang().getCXXAccessSpecifier(cursor) == CX_CXXProtected;
}

bool is_operator(CXCursor function) { return leading_identifier(name_of_cursor(function)) == "operator"; }

// A program finds an operator through its operands, so it may move in and out of a class or namespace.
std::string name_in_api(CXCursor cursor) {
  if (cursor.kind == CXCursor_ConversionFunction) return "operator T";
  return is_operator(cursor) ? name_of_cursor(cursor) : qualified_name(cursor);
}

// The compiler supplies such a function to a class that does not declare it.
bool may_be_implicit(CXCursor function) {
  const Libclang& clang = libclang();
  return clang.CXXMethod_isCopyAssignmentOperator(function) ||
         clang.CXXMethod_isMoveAssignmentOperator(function) ||
         clang.CXXConstructor_isCopyConstructor(function) ||
         clang.CXXConstructor_isMoveConstructor(function) ||
         (function.kind == CXCursor_Constructor && clang.getNumArgTypes(clang.getCursorType(function)) == 0);
}

// Such a function takes its base's place in the virtual table.
bool overrides_another(CXCursor method) {
  CXCursor* overridden = nullptr;
  unsigned count = 0;
  libclang().getOverriddenCursors(method, &overridden, &count);
  libclang().disposeOverriddenCursors(overridden);
  return count > 0;
}

bool is_template_instance(CXCursor record) {
  return libclang().Type_getNumTemplateArguments(libclang().getCursorType(record)) > 0;
}

// libclang gives a negative number for a type that has no size.
uint64_t size_or_zero(long long size) { return size < 0 ? 0 : size; }

bool is_unsigned_type(CXType type) {
  const CXTypeKind kind = libclang().getCanonicalType(type).kind;
  return kind >= CXType_Bool && kind <= CXType_UInt128;
}

}  // namespace

std::string constant_value(CXCursor variable) {
  const Libclang& clang = libclang();
  const std::unique_ptr<void, void (*)(CXEvalResult)> result(clang.Cursor_Evaluate(variable),
                                                             clang.EvalResult_dispose);
  if (!result) return "";
  switch (clang.EvalResult_getKind(result.get())) {
    case CXEval_Int:
      if (clang.EvalResult_isUnsignedInt(result.get()))
        return std::to_string(clang.EvalResult_getAsUnsigned(result.get()));
      return std::to_string(clang.EvalResult_getAsLongLong(result.get()));
    case CXEval_Float:
      return fmt::format("{}", clang.EvalResult_getAsDouble(result.get()));
    case CXEval_StrLiteral:
      return fmt::format("\"{}\"", printable(clang.EvalResult_getAsStr(result.get())));
    default:
      return "";
  }
}

DeclarationReader::DeclarationReader(const std::vector<ParseError>& errors, bool is_gpu_compile)
    : is_gpu_compile_(is_gpu_compile) {
  for (const ParseError& error : errors) {
    if (!error.is_error_directive) error_lines_[error.place.file].insert(error.place.line);
  }
}

bool DeclarationReader::holds_error(CXCursor cursor) const {
  const CXSourceRange extent = libclang().getCursorExtent(cursor);
  const SourceLine start = line_of(libclang().getRangeStart(extent));
  const std::set<unsigned>* lines = lookup(error_lines_, start.file);
  if (!lines) return false;
  const auto next_error = lines->lower_bound(start.line);
  return next_error != lines->end() && *next_error <= line_of(libclang().getRangeEnd(extent)).line;
}

bool DeclarationReader::is_sound(CXCursor cursor) {
  const Libclang& clang = libclang();
  // An enumerator's value follows from those before it.
  if (cursor.kind == CXCursor_EnumConstantDecl) return is_sound(clang.getCursorSemanticParent(cursor));
  // It counts as sound while it is being checked, since a struct may point to itself.
  const auto [known, is_new] = soundness_.try_emplace(cursor.data[0], true);
  if (!is_new) return known->second;

  bool sound = !clang.isInvalidDeclaration(cursor) && !holds_error(cursor);
  for_each_descendant(cursor, [&](CXCursor part) {
    const bool is_reference = part.kind == CXCursor_TypeRef || part.kind == CXCursor_DeclRefExpr;
    if (sound && is_reference) sound = is_sound(clang.getCursorReferenced(part));
  });
  soundness_[cursor.data[0]] = sound;
  return sound;
}

void DeclarationReader::read(CXCursor cursor, bool near_errors, std::vector<Declaration>& declarations) {
  const Libclang& clang = libclang();
  if (cursor.kind == CXCursor_FriendDecl) {
    for_each_child(cursor, [&](CXCursor named) {
      if (is_operator(named)) read(named, near_errors, declarations);
    });
  }
  if (is_private_member(cursor)) return;
  const auto add = [&](Declaration declaration) {
    declaration.name = name_in_api(cursor);
    if (is_protected_member(cursor)) declaration.restrictions.push_back(Restriction::is_protected);
    declaration.is_unsure = near_errors && !is_sound(cursor);
    declarations.push_back(std::move(declaration));
  };
  switch (cursor.kind) {
    case CXCursor_FunctionDecl:
    case CXCursor_CXXMethod:
    case CXCursor_Constructor:
    case CXCursor_ConversionFunction:
      if (!is_deleted_function(cursor) && !may_be_implicit(cursor)) add(read_function(cursor));
      break;
    case CXCursor_VarDecl:
      add(read_variable(cursor));
      break;
    case CXCursor_TypedefDecl:
    case CXCursor_TypeAliasDecl:
      add(read_alias(cursor));
      break;
    case CXCursor_EnumConstantDecl:
      add(read_enumerator(cursor));
      break;
    case CXCursor_StructDecl:
    case CXCursor_ClassDecl:
    case CXCursor_UnionDecl:
    case CXCursor_EnumDecl:
      if (is_template_instance(cursor)) break;
      if (!clang.Cursor_isAnonymous(cursor)) add(read_tag(cursor));
      for_each_child(cursor, [&](CXCursor member) { read(member, near_errors, declarations); });
      break;
    case CXCursor_ClassTemplate:
      add({.kind = DeclarationKind::name_only, .is_defined = true, .bases = public_bases_of(cursor)});
      break;
    case CXCursor_FunctionTemplate:
    case CXCursor_TypeAliasTemplateDecl:
    case CXCursor_UsingDeclaration:
      // A template of an operator would stand for that operator of every class.
      if (!is_operator(cursor)) add({.kind = DeclarationKind::name_only});
      break;
    default:
      break;
  }
}

Declaration DeclarationReader::read_function(CXCursor cursor) {
  const Libclang& clang = libclang();
  const CXType written = clang.getCursorType(cursor);
  const CXType type = clang.getCanonicalType(written);
  Declaration function{.kind = DeclarationKind::function,
                       .restrictions = restrictions_of_function(cursor, is_gpu_compile_),
                       .type = types_.text_of(clang.getResultType(type)),
                       .written = types_.spelling_of(clang.getResultType(written))};
  if (is_operator(cursor) && std::erase(function.restrictions, Restriction::needs_object) > 0) {
    const bool is_mutable = std::erase(function.restrictions, Restriction::needs_mutable_object) > 0;
    const std::string& object = types_.text_of(clang.getCursorType(clang.getCursorSemanticParent(cursor)));
    function.parameters.push_back(object + (is_mutable ? "&" : " const&"));
    function.written_parameters.push_back(shown_type(function.parameters[0]));
  }
  const int count = clang.getNumArgTypes(type);
  for (int i = 0; i < count; ++i) {
    function.parameters.push_back(types_.text_of(clang.getArgType(type, i)));
    function.written_parameters.push_back(types_.spelling_of(clang.getArgType(written, i)));
  }
  for (int i = count - 1; i >= 0; --i) {
    const CXCursor default_value = clang.Cursor_getVarDeclInitializer(clang.Cursor_getArgument(cursor, i));
    if (clang.Cursor_isNull(default_value)) break;
    ++function.default_arguments;
  }
  function.is_variadic = type.kind == CXType_FunctionProto && clang.isFunctionTypeVariadic(type);
  const bool is_in_library = !is_gpu_compile_ && clang.getCursorLinkage(cursor) == CXLinkage_External &&
                             !clang.Cursor_isFunctionInlined(cursor) && !clang.isInvalidDeclaration(cursor);
  if (is_in_library) function.symbol = take_text(clang.Cursor_getMangling(cursor));
  return function;
}

Declaration DeclarationReader::read_variable(CXCursor cursor) {
  const Libclang& clang = libclang();
  const CXType type = clang.getCursorType(cursor);
  Declaration variable{
      .kind = DeclarationKind::variable, .type = types_.text_of(type), .written = types_.spelling_of(type)};
  if (clang.isInvalidDeclaration(cursor)) return variable;
  if (clang.isConstQualifiedType(clang.getCanonicalType(type))) variable.value = constant_value(cursor);
  if (!is_gpu_compile_ && clang.getCursorLinkage(cursor) == CXLinkage_External && variable.value.empty())
    variable.symbol = take_text(clang.Cursor_getMangling(cursor));
  return variable;
}

Declaration DeclarationReader::read_alias(CXCursor cursor) {
  const Libclang& clang = libclang();
  const CXType target = clang.getTypedefDeclUnderlyingType(cursor);
  Declaration alias{
      .kind = DeclarationKind::alias, .type = types_.text_of(target), .written = types_.spelling_of(target)};
  for_each_child(cursor, [&](CXCursor part) {
    if (part.kind != CXCursor_AlignedAttr || clang.isInvalidDeclaration(cursor)) return;
    const long long own = clang.Type_getAlignOf(clang.getCursorType(cursor));
    if (own != clang.Type_getAlignOf(target)) alias.alignment = size_or_zero(own);
  });
  return alias;
}

Declaration DeclarationReader::read_enumerator(CXCursor cursor) {
  const Libclang& clang = libclang();
  const CXCursor enumeration = clang.getCursorSemanticParent(cursor);
  Declaration enumerator{.kind = DeclarationKind::enumerator,
                         .type = types_.text_of(clang.getCursorType(enumeration))};
  if (is_unsigned_type(clang.getEnumDeclIntegerType(enumeration))) {
    enumerator.value = std::to_string(clang.getEnumConstantDeclUnsignedValue(cursor));
  } else {
    enumerator.value = std::to_string(clang.getEnumConstantDeclValue(cursor));
  }
  return enumerator;
}

Declaration DeclarationReader::read_tag(CXCursor cursor) {
  const Libclang& clang = libclang();
  Declaration tag{.kind = is_record_cursor(cursor) ? DeclarationKind::record : DeclarationKind::enumeration,
                  .is_defined = clang.isCursorDefinition(cursor) != 0};
  if (!tag.is_defined || clang.isInvalidDeclaration(cursor)) return tag;
  const CXType type = clang.getCursorType(cursor);
  tag.size = size_or_zero(clang.Type_getSizeOf(type));
  tag.alignment = size_or_zero(clang.Type_getAlignOf(type));
  if (!is_record_cursor(cursor)) return tag;

  read_fields(type, RecordField(), tag.members);
  tag.restrictions = restrictions_of_class(cursor);
  tag.bases = public_bases_of(cursor);
  for_each_child(cursor, [&](CXCursor member) {
    if (clang.CXXMethod_isVirtual(member) && !overrides_another(member))
      tag.virtual_functions.push_back(name_of_cursor(member));
  });
  return tag;
}

Strings DeclarationReader::public_bases_of(CXCursor record) {
  Strings bases;
  for_each_child(record, [&](CXCursor member) {
    if (member.kind == CXCursor_CXXBaseSpecifier && libclang().getCXXAccessSpecifier(member) == CX_CXXPublic)
      bases.push_back(types_.text_of(libclang().getCursorType(member)));
  });
  return bases;
}

// `holder` is the field whose type is this record, if the record has no name of its own.
void DeclarationReader::read_fields(CXType record, const RecordField& holder,
                                    std::vector<RecordField>& fields) {
  const Libclang& clang = libclang();
  for (const CXCursor cursor : fields_of_record(record)) {
    const CXType type = clang.getCanonicalType(clang.getCursorType(cursor));
    const int bit_width = clang.getFieldDeclBitWidth(cursor);
    RecordField field{
        .name = holder.name,
        .type = types_.text_of(type),
        .written = types_.spelling_of(clang.getCursorType(cursor)),
        .bit_offset = holder.bit_offset + size_or_zero(clang.Cursor_getOffsetOfField(cursor)),
        .bit_size = bit_width >= 0 ? bit_width : size_or_zero(clang.Type_getSizeOf(type)) * bits_in_byte,
        .is_private = holder.is_private || is_private_member(cursor),
        .is_protected = holder.is_protected || is_protected_member(cursor)};
    // For a field with no name, libclang gives either nothing or a description with spaces in it.
    const std::string own_name = name_of_cursor(cursor);
    if (!own_name.empty() && !has(own_name, " ")) {
      field.name = holder.name.empty() ? own_name : holder.name + "." + own_name;
      fields.push_back(field);
    }

    CXType element = type;
    while (element.kind == CXType_ConstantArray) {
      element = clang.getElementType(element);
      field.name += "[0]";
    }
    if (element.kind == CXType_Record && clang.Cursor_isAnonymous(clang.getTypeDeclaration(element)))
      read_fields(element, field, fields);
  }
}

}  // namespace rocroot
