export { begin, finishRecording, hasJoined, holdingWritesTo } from '../vitest/worker/node-side';
