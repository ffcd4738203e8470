#include "plugins/properties.hpp"

#include "plugins/caps.hpp"
#include "rpca/options.hpp"

namespace rpca::gst {
namespace {

template <class Rows, class Describe>
GType register_enum(const char* name, const Rows& rows, Describe describe) {
  // GLib keeps the array, which ends with a row of zeros, for good.
  auto* values = g_new0(GEnumValue, rows.size() + 1);
  for (std::size_t i = 0; i < rows.size(); ++i) values[i] = describe(rows[i]);
  return g_enum_register_static(name, values);
}

constexpr const char* type_name(MethodChoice /*kind*/) { return "GstRpcaMethod"; }
constexpr const char* type_name(TristateChoice /*kind*/) { return "GstRpcaTristate"; }
constexpr const char* type_name(PolarityChoice /*kind*/) { return "GstRpcaPolarity"; }

struct Spec {
  std::span<const ChoiceName> rows;
  const char* name;
  const char* help;
  GParamFlags flags;
  Settings defaults{};

  GParamSpec* operator()(const Number<int>& kind) const {
    return g_param_spec_int(name, name, help, kind.min, kind.max, defaults.*kind.member, flags);
  }
  GParamSpec* operator()(const Number<double>& kind) const {
    return g_param_spec_double(name, name, help, kind.min, kind.max, defaults.*kind.member, flags);
  }
  GParamSpec* operator()(const Switch& kind) const {
    return g_param_spec_boolean(name, name, help, defaults.*kind.member, flags);
  }
  GParamSpec* operator()(const Text& /*kind*/) const { return g_param_spec_string(name, name, help, nullptr, flags); }
  template <class T>
  GParamSpec* operator()(const rpca::Choice<T>& kind) const {
    static const GType type = register_enum(type_name(kind), rows, [](const ChoiceName& row) {
      return GEnumValue{row.value, row.help.data(), row.name.data()};
    });
    return g_param_spec_enum(name, name, help, type, static_cast<int>(defaults.*kind.member), flags);
  }
};

GParamFlags flags_for(const Option& option) {
  int flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  flags |= option.adjustable ? GST_PARAM_MUTABLE_PLAYING : GST_PARAM_MUTABLE_READY;
  if (option.adjustable && !std::holds_alternative<Text>(option.kind)) flags |= GST_PARAM_CONTROLLABLE;
  return static_cast<GParamFlags>(flags);
}

int unwrap(const Number<int>& /*kind*/, const GValue* value) { return g_value_get_int(value); }
double unwrap(const Number<double>& /*kind*/, const GValue* value) { return g_value_get_double(value); }
bool unwrap(const Switch& /*kind*/, const GValue* value) { return g_value_get_boolean(value); }
template <class T>
T unwrap(const rpca::Choice<T>& /*kind*/, const GValue* value) {
  return static_cast<T>(g_value_get_enum(value));
}
std::string unwrap(const Text& /*kind*/, const GValue* value) {
  const char* text = g_value_get_string(value);
  return text != nullptr ? text : "";
}

void wrap(GValue* value, int number) { g_value_set_int(value, number); }
void wrap(GValue* value, double number) { g_value_set_double(value, number); }
void wrap(GValue* value, bool on) { g_value_set_boolean(value, on); }
template <class T>
  requires std::is_enum_v<T>
void wrap(GValue* value, T choice) {
  g_value_set_enum(value, static_cast<int>(choice));
}
void wrap(GValue* value, const std::string& text) { g_value_set_string(value, text.empty() ? nullptr : text.c_str()); }

}  // namespace

GType output_type() {
  static const GType type = register_enum("GstRpcaOutput", kOutputs, [](const OutputName& row) {
    return GEnumValue{static_cast<int>(row.output), row.help, row.name};
  });
  return type;
}

void install_properties(GObjectClass* type) {
  guint id = 0;
  for (const Option& option : options()) {
    g_object_class_install_property(
        type, ++id,
        std::visit(Spec{choices(option), option.name.data(), option.help.data(), flags_for(option)}, option.kind));
  }
  g_object_class_install_property(
      type, ++id,
      g_param_spec_boxed("stats", "stats",
                         "Frames, drops, solves, samples, rank, and solve time and model age in seconds.",
                         GST_TYPE_STRUCTURE, static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)));
}

void write_property(Controls& controls, guint id, const GValue* value) {
  std::visit([&](const auto& kind) { controls.set(kind.member, unwrap(kind, value)); }, options()[id - 1].kind);
}

void read_property(const Controls& controls, guint id, GValue* value) {
  if (id > options().size()) {
    g_value_take_boxed(value, describe(controls.stats()));
  } else {
    std::visit([&](const auto& kind) { wrap(value, controls.get(kind.member)); }, options()[id - 1].kind);
  }
}

}  // namespace rpca::gst
