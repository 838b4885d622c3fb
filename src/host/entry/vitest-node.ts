export * from '../vitest/worker/node-side';
