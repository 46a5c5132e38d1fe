#include <stillframe/events/detail/listeners.h>

namespace stillframe::detail {
namespace {

// Unlinks first, because the handler's captures may own other subscriptions.
void Free(Listener& listener) noexcept {
  if (ListenerList* list = listener.list) {
    (listener.previous != nullptr ? listener.previous->next : list->first) = listener.next;
    (listener.next != nullptr ? listener.next->previous : list->last) = listener.previous;
  }
  listener.destroy(listener);
}

}  // namespace

void ListenerList::Add(Listener& listener, DispatchState& bus_state) noexcept {
  state = &bus_state;
  listener.list = this;
  listener.serial = ++bus_state.serials;
  listener.previous = last;
  (last != nullptr ? last->next : first) = &listener;
  last = &listener;
}

void ListenerList::Abandon() noexcept {
  for (Listener* listener = first; listener != nullptr; listener = listener->next) {
    listener->list = nullptr;
  }
}

void Unsubscribe(Listener& listener) noexcept {
  if (listener.list == nullptr || !listener.list->state->dispatching) return Free(listener);
  listener.call = [](Listener& /*self*/, const void* /*event*/) { return false; };
  listener.next_silenced = std::exchange(listener.list->state->silenced, &listener);
}

void DispatchState::FreeSilenced() noexcept {
  while (silenced != nullptr) Free(*std::exchange(silenced, silenced->next_silenced));
}

}  // namespace stillframe::detail
