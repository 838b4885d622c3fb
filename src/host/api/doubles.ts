// `mock` and `clock`: spies from jest-mock, and timers from @sinonjs/fake-timers.

import type { Libraries } from '../util/libraries';

/** Gives a library, which is loaded on the first call. */
export type Load = <Name extends keyof Libraries>(name: Name) => Libraries[Name];

type Mocker = InstanceType<Libraries['spies']['ModuleMocker']>;
type Install = Libraries['timers']['install'];
type Clock = ReturnType<Install>;
type ClockOptions = NonNullable<Parameters<Install>[0]>;

/** Promises and streams stop working when these wait for a tick. */
const LEFT_REAL = new Set(['nextTick', 'queueMicrotask']);

export function createMock(load: Load) {
  let made: Mocker | undefined;
  const mocker = (): Mocker => (made ??= new (load('spies').ModuleMocker)(globalThis));
  return {
    fn: (implementation?: () => unknown) => mocker().fn(implementation),
    spyOn: (...parameters: Parameters<Mocker['spyOn']>) => mocker().spyOn(...parameters),
    clearAll: () => made?.clearAllMocks(),
    resetAll: () => made?.resetAllMocks(),
    restoreAll: () => made?.restoreAllMocks(),
  };
}

export function createClock(load: Load) {
  let installed: Clock | undefined;
  function clock(): Clock {
    if (!installed) throw new Error('The timers are real. Call clock.install() first.');
    return installed;
  }
  function uninstall(): void {
    installed?.uninstall();
    installed = undefined;
  }
  return {
    install(options: ClockOptions = {}): void {
      uninstall();
      const { install, timers } = load('timers');
      const toFake = Object.keys(timers).filter((name) => !LEFT_REAL.has(name));
      const defaults = { now: Date.now(), toFake, shouldClearNativeTimers: true };
      installed = install({ ...(defaults as ClockOptions), ...options });
    },
    uninstall,
    tick: (ms: number) => void clock().tick(ms),
    tickAsync: async (ms: number) => void (await clock().tickAsync(ms)),
    next: () => void clock().next(),
    nextAsync: async () => void (await clock().nextAsync()),
    runAll: () => void clock().runAll(),
    runAllAsync: async () => void (await clock().runAllAsync()),
    setSystemTime(time: number | Date): void {
      clock().setSystemTime(time);
    },
    countTimers: () => clock().countTimers(),
  };
}
