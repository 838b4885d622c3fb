/* A job that is a command which prints TAP, or tells only its exit code. It always runs whole,
 * since TAP has no way to select tests, but only the selected ones are reported. */
#pragma once

#include "base/child.h"
#include "config/runner_settings.h"
#include "exec/link.h"

Link *tap_link_new(const ChildSpec *spec, Speech speech, GError **error);
