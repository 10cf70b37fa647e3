#include "gst/base/element.hpp"

#include "cuda/runtime/error.hpp"

namespace cudafft {

void Element::warn(const std::string& text) const {
  gst_element_message_full(owner_, GST_MESSAGE_WARNING, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
                           g_utf8_make_valid(text.c_str(), -1), nullptr, __FILE__, GST_FUNCTION, __LINE__);
}

void Element::post(Ref<GstStructure> message) const {
  gst_element_post_message(owner_, gst_message_new_element(GST_OBJECT(owner_), message.release()));
}

void Element::set_property(const Property& property, const GValue* value) {
  const std::lock_guard lock(mutex_);
  property.set(edited_settings(), value);
  uncommitted_.insert(property.spec->name);
}

void Element::get_property(const Property& property, GValue* value) {
  const std::lock_guard lock(mutex_);
  property.get(edited_settings(), value);
}

void Element::commit() {
  const std::lock_guard lock(mutex_);
  if (uncommitted_.empty()) return;
  commit_settings();
  set_since_.merge(uncommitted_);
  uncommitted_.clear();
}

void Element::mark_all_set(const PropertyList& properties) {
  commit();
  const std::lock_guard lock(mutex_);
  for (const Property& property : properties) set_since_.insert(property.spec->name);
}

void Element::refresh(const PropertyList& properties) {
  {
    const std::lock_guard lock(mutex_);
    if (set_since_.empty() && set_now_.empty()) return;
    set_now_.merge(set_since_);
    set_since_.clear();
    for (const Property& property : properties) {
      if (property.spec->value_type != GST_TYPE_ARRAY || !was_set(property.spec->name)) continue;
      GValue list = G_VALUE_INIT;
      property.get(latest_settings(), g_value_init(&list, GST_TYPE_ARRAY));
      const bool refused = holds_non_finite_number(&list);
      g_value_unset(&list);
      if (refused) {
        throw Error(Error::Kind::settings, "'", property.spec->name,
                    "' holds something that is not a finite number");
      }
    }
    copy_settings();
  }
  update();
  set_now_.clear();
}

}  // namespace cudafft
