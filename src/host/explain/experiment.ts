import type { Experiment, JobMessage } from '../protocol';
import { ThrowWatch } from './throws';
import { serveVariant } from './variant';

/** Sets this thread up for an experiment, until the function that it returns is called. */
export function beginExperiment(
  { values, variant }: Experiment,
  root: string,
  send: (message: JobMessage) => void,
): () => void {
  serveVariant(variant);
  const throws = values && process.features.inspector ? new ThrowWatch(root, send) : undefined;
  return () => {
    throws?.stop();
    serveVariant();
  };
}
