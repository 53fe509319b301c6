#include "formats/headers/restrictions.h"

#include "base/containers.h"

namespace rocroot {
namespace {

using Cursors = std::vector<CXCursor>;

Cursors children_of(CXCursor parent) {
  Cursors children;
  for_each_child(parent, [&](CXCursor child) { children.push_back(child); });
  return children;
}

bool has_kind(const Cursors& cursors, CXCursorKind kind) {
  return any_of(cursors, [&](CXCursor each) { return each.kind == kind; });
}

bool is_public_member(CXCursor member) { return libclang().getCXXAccessSpecifier(member) == CX_CXXPublic; }

bool is_callable_member(CXCursor member) { return is_public_member(member) && !is_deleted_function(member); }

// libclang has a call for this only from version 17. The printed form also sees through macros.
bool is_explicit_function(CXCursor function) {
  const std::string printed = take_text(libclang().getCursorPrettyPrinted(function, nullptr));
  return contains(words(before(printed, name_of_cursor(function))), "explicit");
}

// The compiler supplies a special member that the class does not declare, unless it declares one that
// `rules_out`.
bool has_special_member(const Cursors& members, const auto& is_it, const auto& rules_out) {
  if (!any_of(members, is_it)) return !any_of(members, rules_out);
  return any_of(members, [&](CXCursor member) { return is_it(member) && is_callable_member(member); });
}

bool keeps_from_being_aggregate(CXCursor member) {
  const Libclang& clang = libclang();
  if (member.kind == CXCursor_Constructor)
    return !clang.CXXMethod_isDefaulted(member) && !is_deleted_function(member);
  if (member.kind == CXCursor_FieldDecl || member.kind == CXCursor_CXXBaseSpecifier)
    return !is_public_member(member);
  return clang.CXXMethod_isVirtual(member);
}

std::vector<Restriction> those_that_hold(std::initializer_list<std::pair<Restriction, bool>> all) {
  std::vector<Restriction> holding;
  for (const auto& [restriction, holds] : all) {
    if (holds) holding.push_back(restriction);
  }
  return holding;
}

}  // namespace

bool is_deleted_function(CXCursor function) {
  return libclang().getCursorAvailability(function) == CXAvailability_NotAvailable;
}

std::vector<Restriction> restrictions_of_function(CXCursor function, bool is_gpu_compile) {
  const Libclang& clang = libclang();
  const bool converts = function.kind == CXCursor_Constructor || function.kind == CXCursor_ConversionFunction;
  const bool is_method = function.kind == CXCursor_CXXMethod || function.kind == CXCursor_ConversionFunction;
  const bool needs_object = is_method && !clang.CXXMethod_isStatic(function);
  const Cursors parts = is_gpu_compile ? children_of(function) : Cursors();
  const bool is_for_gpu = has_kind(parts, CXCursor_CUDADeviceAttr);
  return those_that_hold({
      {Restriction::is_explicit, converts && is_explicit_function(function)},
      {Restriction::needs_object, needs_object},
      {Restriction::needs_mutable_object, needs_object && !clang.CXXMethod_isConst(function)},
      {Restriction::host_only, is_gpu_compile && !is_for_gpu},
      {Restriction::gpu_only, is_for_gpu && !has_kind(parts, CXCursor_CUDAHostAttr)},
  });
}

std::vector<Restriction> restrictions_of_class(CXCursor record) {
  const Libclang& clang = libclang();
  const Cursors members = children_of(record);
  const auto is_constructor = [](CXCursor member) { return member.kind == CXCursor_Constructor; };
  const auto is_unusable_destructor = [](CXCursor member) {
    return member.kind == CXCursor_Destructor && !is_callable_member(member);
  };
  const auto moves = [&](CXCursor member) {
    return clang.CXXConstructor_isMoveConstructor(member) || clang.CXXMethod_isMoveAssignmentOperator(member);
  };
  const auto is_const_field = [&](CXCursor member) {
    return member.kind == CXCursor_FieldDecl &&
           clang.isConstQualifiedType(clang.getCanonicalType(clang.getCursorType(member)));
  };
  const auto stops_construction = [&](CXCursor member) {
    return is_constructor(member) || is_const_field(member);
  };
  const auto stops_assignment = [&](CXCursor member) { return moves(member) || is_const_field(member); };
  return those_that_hold({
      {Restriction::no_default_constructor,
       !has_special_member(members, clang.CXXConstructor_isDefaultConstructor, stops_construction)},
      {Restriction::no_copy, !has_special_member(members, clang.CXXConstructor_isCopyConstructor, moves)},
      {Restriction::no_assignment,
       !has_special_member(members, clang.CXXMethod_isCopyAssignmentOperator, stops_assignment)},
      {Restriction::no_destructor, any_of(members, is_unusable_destructor)},
      {Restriction::no_aggregate, any_of(members, keeps_from_being_aggregate)},
      {Restriction::is_final, has_kind(members, CXCursor_CXXFinalAttr)},
      {Restriction::is_abstract, clang.CXXRecord_isAbstract(record) != 0},
  });
}

}  // namespace rocroot
