// What entry/start.ts hands to the bundle that it starts.

export interface Starter {
  /** `import()`, which code from V8's cache may not use itself. */
  import(specifier: string): Promise<unknown>;
  keepBytecode: () => void;
}

declare const __starter: Starter;

export const starter = __starter;
