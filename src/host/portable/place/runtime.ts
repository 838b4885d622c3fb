// The first script of a place. Those that follow call `__perch.define`.

import { PlaceJob } from './job';
import { define } from './registry';

Object.defineProperty(globalThis, '__perch', { value: { define, PlaceJob } });
