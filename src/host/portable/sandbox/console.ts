import { format } from 'node-inspect-extracted';

const PRINTERS = ['log', 'info', 'debug', 'warn', 'error', 'trace', 'dir', 'table'] as const;
/** Keeps a message far below the protocol's limit. */
const LONGEST_PIECE = 1 << 20;

/** Gives `emit` what the console prints. With `echoes`, the real console still prints it too. */
export function captureConsole(emit: (text: string) => void, echoes: boolean): void {
  for (const name of PRINTERS) {
    const print = console[name].bind(console) as (...values: unknown[]) => void;
    console[name] = (...values: unknown[]): void => {
      const text = `${format(...values)}\n`;
      for (let start = 0; start < text.length; start += LONGEST_PIECE) {
        emit(text.slice(start, start + LONGEST_PIECE));
      }
      if (echoes) print(...values);
    };
  }
}
