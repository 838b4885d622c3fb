// A reporter for the project's own Jasmine, which prints TAP.

interface Outcome {
  fullName?: string;
  status?: string;
  failedExpectations: { message: string; stack?: string }[];
}

const DIRECTIVES: Record<string, string> = { pending: ' # SKIP', excluded: ' # SKIP' };

class TapReporter {
  private count = 0;

  specDone(outcome: Outcome): void {
    this.print(outcome.fullName ?? '', outcome);
  }

  suiteDone(outcome: Outcome): void {
    if (outcome.failedExpectations.length > 0)
      this.print(`a hook of ${outcome.fullName ?? ''}`, outcome);
  }

  jasmineDone(outcome: Outcome): void {
    if (outcome.failedExpectations.length > 0) this.print('a hook outside any suite', outcome);
    process.stdout.write(`\n1..${String(this.count)}\n`);
  }

  private print(title: string, { status = '', failedExpectations }: Outcome): void {
    const word = failedExpectations.length > 0 || status === 'failed' ? 'not ok' : 'ok';
    const escaped = title.replace(/[\\#]/g, '\\$&').replace(/\s+/g, ' ');
    const details = failedExpectations.flatMap(({ message, stack = '' }) =>
      `${message}\n${stack}`.split('\n').map((line) => `# ${line}\n`),
    );
    const number = String(++this.count);
    process.stdout.write(
      `\n${word} ${number} - ${escaped}${DIRECTIVES[status] ?? ''}\n${details.join('')}`,
    );
  }
}

export = TapReporter;
