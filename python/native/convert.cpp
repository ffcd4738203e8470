#include "convert.hpp"

#include <algorithm>
#include <climits>
#include <vector>

#include "rpca/subtractor.hpp"

namespace rpca::python {
namespace {

py::object to_object(std::integral auto whole) { return py::int_{whole}; }
py::object to_object(Field::Real real) { return py::float_{real.value}; }
py::object to_object(Field::Moment moment) { return py::float_{moment.seconds}; }
py::object to_object(Field::Duration duration) { return py::float_{duration.seconds}; }
py::object to_object(const std::string& text) { return py::str{text}; }
py::object to_object(const Record& record) { return to_dict(record); }

template <class Item>
py::object to_object(const std::vector<Item>& items) {
  py::list list;
  for (const Item& item : items) list.append(to_object(item));
  return list;
}

}  // namespace

py::str to_str(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeFSDefaultAndSize(text.data(), std::ssize(text));
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

py::dict to_dict(const Record& record) {
  py::dict dict;
  for (const Field& field : record) {
    dict[field.name.data()] = std::visit([](const auto& value) { return to_object(value); }, field.value);
  }
  return dict;
}

py::list to_list(std::span<const Track> tracks) {
  py::list list;
  for (const Track& track : tracks) list.append(to_dict(fields(track)));
  return list;
}

py::list to_list(std::span<const MotionEvent> events) {
  py::list list;
  for (const MotionEvent& event : events) {
    Record record = fields(event);
    record.insert(record.begin(), {{"event", std::string{name(event.kind)}}, {"time", Field::Moment{event.time}}});
    list.append(to_dict(record));
  }
  return list;
}

Picture::Picture(const py::object& array, Use use) {
  if (array.is_none()) return;
  buffer = py::buffer{array}.request(use == Use::kWrite);
  const auto length = [&](int axis) { return static_cast<int>(std::min<py::ssize_t>(buffer.shape.at(axis), INT_MAX)); };
  format = {interleaved_format(buffer.ndim == 2 ? 1 : length(2), 8 * buffer.itemsize), length(1), length(0), true};
  validate(format);
  view = {{static_cast<std::uint8_t*>(buffer.ptr)}, {buffer.strides[0]}};
}

}  // namespace rpca::python
