export { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
