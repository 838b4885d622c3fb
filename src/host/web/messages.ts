// What the server and its pages say to each other.

import type { SandboxRun, ToSandbox } from '../portable/messages';
import type { View } from '../protocol';

/** The start of each address that is perch's own. It has no folder, so that `./x` is in the root. */
export const OWN = '/__perch.';

/** A script, which is fetched from its address unless its code comes along. */
export interface Delivery {
  address: string;
  code?: string;
}

/** A test page runs one file, itself or in a worker. The panel is the page that shows results. */
export type ToTestPage =
  ToSandbox | { type: 'run'; sandboxRun: SandboxRun; scripts: Delivery[]; isWatched: boolean };
export type ToPanel = View | { type: 'ping' } | { type: 'open' | 'dismiss'; address: string };
