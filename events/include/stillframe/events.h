// Events: a ring buffer, a merging queue and a bus that don't allocate in a steady frame.
#pragma once

#include <stillframe/events/event_bus.h>
#include <stillframe/events/event_queue.h>
#include <stillframe/events/options.h>
#include <stillframe/events/ring_buffer.h>
#include <stillframe/events/subscription.h>
