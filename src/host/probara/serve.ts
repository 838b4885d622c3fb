// The Probara client's process. It talks to src/report/probara.c in JSON lines on stdin and stdout.
import { onLines } from '../util/lines';
import { Client } from './client';
import { reasonOf, redact, Reporting, type Result, type Say, type Settings } from './reporting';

type Order =
  | { type: 'start'; value: Settings }
  | { type: 'cases' }
  | { type: 'results'; value: Result[] }
  | { type: 'flush' }
  | { type: 'finish'; value: boolean };

function send(message: object): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

class Service {
  readonly reporting: Reporting;
  private readonly client: Client;
  private hasWarned = false;
  private readonly say: Say = (type, text) => {
    send({ type, text: redact(text, this.settings.token) });
  };

  constructor(private readonly settings: Settings) {
    this.client = new Client(settings);
    this.reporting = new Reporting(this.client, settings, this.say);
  }

  /** Warns once for as long as the cases stay unreadable. */
  async sendCases(): Promise<void> {
    try {
      send({ type: 'cases', cases: await this.client.cases(this.settings.runUlid ?? '') });
      this.hasWarned = false;
    } catch (error) {
      const text = `The cases of the Probara run cannot be read, so every test runs: ${reasonOf(error)}`;
      if (!this.hasWarned) this.say('warning', text);
      this.hasWarned = true;
      send({ type: 'cases' });
    }
  }
}

export function serve(): void {
  let service: Service | undefined;
  onLines(process.stdin, (line) => {
    const order = JSON.parse(line) as Order;
    switch (order.type) {
      case 'start':
        service = new Service(order.value);
        break;
      case 'cases':
        void service?.sendCases();
        break;
      case 'results':
        for (const result of order.value) service?.reporting.add(result);
        break;
      case 'flush':
        void service?.reporting.flush(false);
        break;
      case 'finish':
        void Promise.resolve(service?.reporting.flush(order.value)).then(() =>
          process.stdout.write('', () => process.exit(0)),
        );
    }
  });
}
