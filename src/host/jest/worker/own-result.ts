// Jest's own result for a file, as the project's reporters get it.

import type { ConsoleBuffer, LogType } from '@jest/console';
import type { JestEnvironment } from '@jest/environment';
import type { TestResult } from '@jest/test-result';

/** The methods through which all that Jest's unbuffered console prints goes. */
const PRINTERS = ['_log', '_logError'];

type Printer = (type: LogType, message: string) => void;

export class OwnResult {
  private readonly logged: ConsoleBuffer = [];

  /** perch has Jest print each line at once, which leaves none in the result for a reporter. */
  listenTo({ global }: JestEnvironment): void {
    const { console } = global;
    for (const name of PRINTERS) {
      const print = Reflect.get(console, name) as Printer | undefined;
      const noting: Printer = (type, message) => {
        const origin = new Error().stack?.split('\n').slice(3).join('\n') ?? '';
        this.logged.push({ type, message, origin });
        print?.call(console, type, message);
      };
      if (print) Reflect.set(console, name, noting);
    }
  }

  /** The values of a failed matcher are left out, since JSON may be unable to hold them. */
  of(result: TestResult): TestResult {
    return {
      ...result,
      console: this.logged.length > 0 ? this.logged : undefined,
      testResults: result.testResults.map((test) => ({ ...test, failureDetails: [] })),
    };
  }
}
