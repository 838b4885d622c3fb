import { serveEmit } from '../typecheck/emitter';

serveEmit();
