// The first script of a sandbox. Those that follow call `__perch.define`.

import { SandboxJob } from './job';
import { define } from './registry';

Object.defineProperty(globalThis, '__perch', { value: { define, SandboxJob } });
