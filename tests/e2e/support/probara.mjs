// A Probara on the loopback address, which holds its clients to the service's rules.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const TOKEN = 'not-a-real-token-4f9c';
export const RUN = '01J00000000000000000000RUN';

const refusal = (status, code, message) => ({ status, body: { error: { code, message } } });

function breaksLimits({ run, results }) {
  const isBad = ({ status, title = '', notes = '', suitePath = [], executedAt }) =>
    !['passed', 'failed', 'skipped', 'blocked'].includes(status) ||
    title.length > 400 ||
    !title.isWellFormed() ||
    notes.length > 4000 ||
    suitePath.length > 10 ||
    suitePath.some((level) => level.length > 255) ||
    !/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/.test(executedAt);
  return run.name?.length > 200 || !results.length || results.length > 500 || results.some(isBad);
}

class Probara {
  /** Every request so far: { method, url, headers, body }. */
  requests = [];
  /** What was recorded, in order. */
  results = [];
  cases = [];
  isClosed = false;
  /** Answers for the next requests: { status, headers, body }, a function of the response, or null for the usual one. */
  script = [];

  get reports() {
    return this.requests.filter(({ url }) => url.pathname.endsWith('/reports'));
  }

  /** The variables that lead perch here, with more given without their prefix. */
  env(more = {}) {
    const all = { API_TOKEN: TOKEN, PROJECT: 'SHOP', ...more, BASE_URL: this.baseUrl };
    return Object.fromEntries(
      Object.entries(all).map(([name, value]) => [`PROBARA_${name}`, value]),
    );
  }

  async serve(incoming, response) {
    const { method, headers } = incoming;
    const body = method === 'POST' ? await json(incoming) : undefined;
    const request = { method, headers, body, url: new URL(incoming.url, this.baseUrl) };
    this.requests.push(request);
    const answer = this.script.shift() ?? this.#answer(request);
    if (typeof answer === 'function') answer(response);
    else response.writeHead(answer.status, answer.headers).end(JSON.stringify(answer.body));
  }

  #answer({ method, url, headers, body }) {
    if (headers.authorization !== `Bearer ${TOKEN}`)
      return refusal(403, 'forbidden', `${headers.authorization} is not allowed`);
    switch (`${method} ${url.pathname}`) {
      case `GET /api/v1/runs/${RUN}/case-keys`:
        return this.#page(url.searchParams);
      case 'POST /api/v1/projects/SHOP/reports':
        return this.#report(body);
      case `POST /api/v1/runs/${RUN}/close`:
        if (this.isClosed) return refusal(409, 'conflict', 'The run is closed');
        this.isClosed = true;
        return { status: 200, body: this.#run() };
      default:
        return refusal(404, 'not_found', 'Nothing is here');
    }
  }

  #run() {
    return { ulid: RUN, displayId: 'R-7', state: this.isClosed ? 'closed' : 'open' };
  }

  #page(query) {
    const from = Number(query.get('cursor'));
    const to = from + Number(query.get('limit'));
    const nextCursor = to < this.cases.length ? String(to).padStart(26, '0') : null;
    return { status: 200, body: { items: this.cases.slice(from, to), nextCursor } };
  }

  #report(report) {
    if (this.isClosed) return refusal(409, 'conflict', 'The run is closed');
    if (breaksLimits(report)) return refusal(422, 'validation_failed', 'A limit is broken');
    const results = report.results.map((result) => {
      if (result.caseDisplayId === 'SHOP-404') return { outcome: 'unmatched', reason: 'no case' };
      this.results.push(result);
      return { outcome: 'recorded' };
    });
    this.isClosed = report.options.close;
    return { status: 201, body: { run: this.#run(), results } };
  }
}

export async function startProbara(t) {
  const probara = new Probara();
  const server = createServer((request, response) => probara.serve(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  probara.baseUrl = `http://127.0.0.1:${server.address().port}`;
  return probara;
}
