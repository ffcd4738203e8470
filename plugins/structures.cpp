#include "plugins/structures.hpp"

#include <variant>

namespace rpca::gst {
namespace {

template <class Content>
GValue make_value(GType type, void (*set)(GValue*, Content), std::type_identity_t<Content> content) {
  GValue value = G_VALUE_INIT;
  set(g_value_init(&value, type), content);
  return value;
}

/// The caller owns what it gets.
struct ValueMaker {
  const Timeline& timeline;
  const char* record_name;

  GValue operator()(int number) const { return make_value(G_TYPE_INT, g_value_set_int, number); }
  GValue operator()(std::int64_t number) const { return make_value(G_TYPE_INT64, g_value_set_int64, number); }
  GValue operator()(Field::Real real) const { return make_value(G_TYPE_DOUBLE, g_value_set_double, real.value); }
  GValue operator()(Field::Duration duration) const {
    return make_value(G_TYPE_UINT64, g_value_set_uint64, to_clock_time(duration.seconds));
  }
  GValue operator()(Field::Moment moment) const {
    return make_value(G_TYPE_UINT64, g_value_set_uint64, timeline.stamp_at(moment.seconds).timestamp);
  }
  GValue operator()(const std::string& text) const {
    return make_value(G_TYPE_STRING, g_value_set_string, text.c_str());
  }
  GValue operator()(const Record& record) const {
    GstStructure* structure = gst_structure_new_empty(record_name);
    set_fields(structure, record, timeline);
    return make_value(GST_TYPE_STRUCTURE, g_value_take_boxed, structure);
  }

  template <class Item>
  GValue operator()(const std::vector<Item>& items) const {
    GValue array = G_VALUE_INIT;
    gst_value_array_init(&array, items.size());
    for (const Item& item : items) {
      GValue value = (*this)(item);
      gst_value_array_append_and_take_value(&array, &value);
    }
    return array;
  }
};

}  // namespace

void set_fields(GstStructure* structure, const Record& record, const Timeline& timeline) {
  for (const Field& field : record) {
    GValue value = std::visit(ValueMaker{timeline, field.name == "boxes" ? "box" : "point"}, field.value);
    gst_structure_take_value(structure, std::string{field.name}.c_str(), &value);
  }
}

}  // namespace rpca::gst
