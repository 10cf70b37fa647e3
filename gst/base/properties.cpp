#include "gst/base/properties.hpp"

#include <cmath>

namespace cudafft {
namespace {

void clear_flags(GParamSpec* spec, int flags) {
  spec->flags = static_cast<GParamFlags>(spec->flags & ~flags);
}

constexpr int kChangesLive = GST_PARAM_MUTABLE_PLAYING | GST_PARAM_CONTROLLABLE;

}  // namespace

Property& Property::read_only() {
  clear_flags(spec, kChangesLive | G_PARAM_WRITABLE);
  return *this;
}

Property& Property::before_start() {
  clear_flags(spec, kChangesLive);
  spec->flags = static_cast<GParamFlags>(spec->flags | GST_PARAM_MUTABLE_READY);
  return *this;
}

void read_value(const GValue* value, bool& field) { field = g_value_get_boolean(value) != FALSE; }
void read_value(const GValue* value, int& field) { field = g_value_get_int(value); }
void read_value(const GValue* value, unsigned& field) { field = g_value_get_uint(value); }

void read_value(const GValue* value, double& field) {
  GValue number = G_VALUE_INIT;
  g_value_init(&number, G_TYPE_DOUBLE);
  field = g_value_transform(value, &number) ? g_value_get_double(&number) : NAN;
}

void read_value(const GValue* value, std::string& field) {
  const char* text = g_value_get_string(value);
  field = text == nullptr ? "" : text;
}

void write_value(GValue* value, bool field) { g_value_set_boolean(value, field); }
void write_value(GValue* value, int field) { g_value_set_int(value, field); }
void write_value(GValue* value, unsigned field) { g_value_set_uint(value, field); }
void write_value(GValue* value, double field) { g_value_set_double(value, field); }

void write_value(GValue* value, const std::string& field) {
  g_value_set_string(value, field.empty() ? nullptr : field.c_str());
}

bool holds_non_finite_number(const GValue* value) {
  if (G_VALUE_HOLDS_DOUBLE(value)) return !std::isfinite(g_value_get_double(value));
  if (!GST_VALUE_HOLDS_ARRAY(value)) return false;
  for (guint i = 0; i < gst_value_array_get_size(value); ++i) {
    if (holds_non_finite_number(gst_value_array_get_value(value, i))) return true;
  }
  return false;
}

GType register_choices(const std::string& owner, const char* property, std::vector<GEnumValue> values) {
  std::string name = owner;
  for (const char* letter = property; *letter != '\0'; ++letter) {
    const bool begins_word = letter == property || letter[-1] == '-';
    if (*letter != '-') name += begins_word ? g_ascii_toupper(*letter) : *letter;
  }
  values.push_back({});
  // GLib keeps the table for as long as the process runs.
  static auto& tables = *new std::deque<std::vector<GEnumValue>>;
  return g_enum_register_static(name.c_str(), tables.emplace_back(std::move(values)).data());
}

}  // namespace cudafft
