import { format } from 'node-inspect-extracted';

const PRINTERS = ['log', 'info', 'debug', 'warn', 'error', 'trace', 'dir', 'table'] as const;

/** Gives `emit` what the console prints. With `echoes`, the real console still prints it too. */
export function captureConsole(emit: (text: string) => void, echoes: boolean): void {
  for (const name of PRINTERS) {
    const print = console[name].bind(console) as (...values: unknown[]) => void;
    console[name] = (...values: unknown[]): void => {
      emit(`${format(...values)}\n`);
      if (echoes) print(...values);
    };
  }
}
