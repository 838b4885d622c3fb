/* A job that is a command which prints TAP. It always runs whole, since TAP has no way to select
 * tests, but only the selected ones are reported. */
#pragma once

#include "base/child.h"
#include "exec/link.h"

Link *tap_link_new(const ChildSpec *spec, GError **error);
