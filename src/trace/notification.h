/* What a call that the filter has stopped means for a footprint. */
#pragma once

#include <linux/seccomp.h>

#include "trace/footprint.h"

/* Returns whether a path may lead elsewhere once the call has been made. */
gboolean notification_note(const struct seccomp_notif *notification, Footprint *footprint);
