// What the server and its pages say to each other.

import type { Plan, ToPlace } from '../portable/plan';
import type { View } from '../protocol';

/** The start of each address that is perch's own. It has no folder, so that `./x` is in the root. */
export const OWN = '/__perch.';

/** A script, which is fetched from its address unless its code comes along. */
export interface Delivery {
  address: string;
  code?: string;
}

/** A stage is the page or worker that runs one file. The panel is the page that shows results. */
export type ToStage =
  ToPlace | { type: 'run'; plan: Plan; scripts: Delivery[]; isWatched: boolean };
export type ToPanel = View | { type: 'open' | 'dismiss'; address: string };
