#!/bin/sh
# Stands first on the PATH of a wrapper, so that `node --test`, which loads no preload, is seen.
exec "${0%/*}/../script" node "$@"
