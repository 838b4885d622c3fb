export { begin, finishRecording, holdingWritesTo } from '../vitest/worker/node-side';
