// Compares structs, unions and enums: their size and bases, and the place and type of each field.
#include "analysis/diff/api/api_change.h"
#include "base/containers.h"
#include "base/error.h"
#include "model/api/public_interface.h"

namespace rocroot {
namespace {

std::string place_of(const RecordField& field) {
  constexpr uint64_t byte = 8;
  if (field.bit_offset % byte != 0 || field.bit_size % byte != 0)
    return fmt::format("bit {}, {}", field.bit_offset, counted(field.bit_size, "bit"));
  return fmt::format("offset {}, {}", field.bit_offset / byte, counted(field.bit_size / byte, "byte"));
}

const RecordField* public_field(const Declaration& record, const std::string& name) {
  return first_where(record.members,
                     [&](const RecordField& field) { return field.name == name && !field.is_private; });
}

// Whether `field` lies inside the unnamed struct or union that is the type of the field `holder`.
bool is_inside(const std::string& field, const std::string& holder) {
  return field.starts_with(holder + ".") || field.starts_with(holder + "[");
}

class LayoutComparison {
 public:
  LayoutComparison(const ApiSides& sides, Declared was, Declared now)
      : sides_(sides), was_(was), now_(now), name_(sides.old.usual_name_of_tag(was->name)) {}

  ApiChanges run() {
    if (!now_->is_defined) {
      if (!sides_.fresh.is_doubtful(now_->name)) note_opaque();
      return std::move(found_);
    }
    for (const RecordField& field : was_->members) {
      if (!field.is_private && !is_reserved_name(field.name)) compare_field(field);
    }
    for (const RecordField& field : now_->members) {
      if (!field.is_private && !public_field(*was_, field.name))
        add_to_field(DifferenceKind::api_added, field, Harm::none);
    }
    compare_class();
    compare_whole();
    return std::move(found_);
  }

 private:
  Difference& add_to_record(const std::string& summary, Harm harm) {
    found_.push_back({.change = {.kind = DifferenceKind::api_changed,
                                 .name = name_,
                                 .header = *was_.header,
                                 .summary = summary},
                      .harm = harm,
                      .type = was_->name});
    return found_.back().change;
  }

  Difference& add_to_field(DifferenceKind kind, const RecordField& field, Harm harm) {
    found_.push_back(
        {.change = {.kind = kind, .name = name_ + "." + field.name, .header = *was_.header, .owner = name_},
         .harm = harm,
         .record = was_->name});
    return found_.back().change;
  }

  // Pointers to it work as before, so it is the fields that are lost.
  void note_opaque() {
    for (const RecordField& field : was_->members) {
      if (field.is_private || is_reserved_name(field.name) || has(field.name, ".")) continue;
      add_to_field(DifferenceKind::api_removed, field, Harm::source).summary =
          "no such field, since the struct is opaque now";
    }
  }

  void compare_field(const RecordField& was) {
    const RecordField* now = public_field(*now_, was.name);
    if (!now) {
      note_lost_field(was);
      return;
    }
    if (now->is_protected && !was.is_protected)
      add_to_field(DifferenceKind::api_changed, was, Harm::source).summary = "is protected now";
    const Fit fit = sides_.types.fit({was.type, was.written}, {now->type, now->written}, Flow::both_ways);
    const bool has_moved = was.bit_offset != now->bit_offset || was.bit_size != now->bit_size;
    if (has_moved) moved_.push_back({name_ + "." + was.name, place_of(was), place_of(*now)});
    if (fit == Fit::same || (fit == Fit::other_layout && has_moved)) return;

    Difference& change = add_to_field(DifferenceKind::api_changed, was, harm_of(fit));
    change.summary = "another type";
    change.from = was.written;
    change.to = now->written;
    found_.back().type = was_->name;
  }

  void note_lost_field(const RecordField& was) {
    if (any_of(lost_, [&](const std::string& holder) { return is_inside(was.name, holder); })) return;
    const bool is_inherited = !now_->bases.empty() && sides_.fresh.declares(now_->name + "::" + was.name);
    if (is_inherited) return;
    lost_.push_back(was.name);
    Difference& removal = add_to_field(DifferenceKind::api_removed, was, Harm::source);
    removal.summary = "no such field";
    const RecordField* renamed = first_where(now_->members, [&](const RecordField& now) {
      return now.bit_offset == was.bit_offset && now.bit_size == was.bit_size &&
             !public_field(*was_, now.name);
    });
    if (renamed && !is_reserved_name(renamed->name)) {
      removal.to = renamed->name;
    } else {
      found_.back().type = was_->name;
    }
  }

  // These leave the bits as they are, so they reach no binary.
  void compare_class() {
    const auto add_source_break = [&](const std::string& summary) {
      add_to_record(summary, Harm::source);
      found_.back().type.clear();
    };
    if (const std::string restriction = new_restriction(*was_, *now_); !restriction.empty())
      add_source_break(restriction);
    const Strings new_bases = sides_.fresh.all_bases_of(*now_);
    for (const std::string& base : sides_.old.all_bases_of(*was_)) {
      if (!contains(new_bases, base) && sides_.fresh.tag(base) && !is_private_name(base))
        add_source_break("no longer derives from " + base);
    }
  }

  bool have_bases_moved() const {
    const Strings& old_bases = was_->bases;
    const Strings& new_bases = now_->bases;
    return old_bases != new_bases && std::ranges::is_permutation(old_bases, new_bases);
  }

  void compare_whole() {
    const Strings& old_table = was_->virtual_functions;
    const Strings& new_table = now_->virtual_functions;
    if (was_->size != now_->size) {
      Difference& change = add_to_record("another size", Harm::other_layout);
      change.from = counted(was_->size, "byte");
      change.to = counted(now_->size, "byte");
      change.members = moved_;
    } else if (!moved_.empty()) {
      add_to_record("fields moved", Harm::other_layout).members = moved_;
    } else if (was_->alignment != now_->alignment) {
      Difference& change = add_to_record("another alignment", Harm::other_layout);
      change.from = std::to_string(was_->alignment);
      change.to = std::to_string(now_->alignment);
    } else if (have_bases_moved()) {
      add_to_record("bases moved", Harm::other_layout);
    } else if (old_table.size() > new_table.size() ||
               !std::equal(old_table.begin(), old_table.end(), new_table.begin())) {
      add_to_record("virtual functions moved", Harm::other_layout);
    }
  }

  const ApiSides& sides_;
  const Declared was_;
  const Declared now_;
  const std::string name_;
  std::vector<MovedMember> moved_;
  Strings lost_;
  ApiChanges found_;
};

// Two headers may define one name differently, so the definition in the same header is preferred.
const Declared* successor_of(const ApiSides& sides, Declared was) {
  const std::string* renamed = lookup(sides.types.renames(), was->name);
  const std::string& name = renamed ? *renamed : was->name;
  const Declared* in_same_header = first_where(sides.fresh.named(name), [&](Declared now) {
    return now->is_tag() && now->is_defined && *now.header == *was.header;
  });
  if (in_same_header) return in_same_header;
  const Declared* usual = sides.old.tag(was->name);
  const bool is_second_definition = usual->declaration != was.declaration;
  const bool header_is_gone = !sides.fresh.headers().contains(*was.header);
  const bool has_several =
      count_where(sides.old.named(was->name), [](Declared each) { return each->is_defined; }) > 1;
  return is_second_definition || (has_several && header_is_gone) ? nullptr : sides.fresh.tag(name);
}

}  // namespace

ApiChanges compare_layouts(const ApiSides& sides) {
  ApiChanges found;
  for (const auto& [name, declarations] : sides.old.by_name()) {
    for (const Declared& was : declarations) {
      if (!was->is_tag() || !was->is_defined || was->is_unsure || !sides.old.is_usable(*was.header)) continue;
      if (is_private_name(sides.old.usual_name_of_tag(was->name))) continue;
      const Declared* now = successor_of(sides, was);
      if (now && !(*now)->is_unsure) append(found, LayoutComparison(sides, was, *now).run());
    }
  }
  return found;
}

}  // namespace rocroot
