// Probara's HTTP API, with its rules on retries and paging.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Case {
  caseDisplayId: string;
  automationKey: string | null;
}

/** All that depends on the clock or on chance. */
export interface Timing {
  sleep(ms: number): Promise<unknown>;
  deadline(ms: number): AbortSignal;
  now(): number;
  random(): number;
}

const REAL_TIMING: Timing = {
  sleep,
  deadline: (ms) => AbortSignal.timeout(ms),
  now: Date.now,
  random: Math.random,
};

const TIMEOUT_MS = 30_000;
/** Probara's rule. Unlike a local failure, a busy server or a lost link may mend in this time. */
const BACKOFF_MS = [1000, 2000, 4000, 8000];
const JITTER = 0.2;
const MOST_RETRY_AFTER_MS = 120_000;
const RETRIED_STATUSES = [408, 429, 500, 502, 503, 504];
const PAGE_SIZE = 200;
const MOST_PAGES = 1000;

class RequestError extends Error {
  constructor(
    message: string,
    readonly details: { mayPass: boolean; retryAfterMs?: number; isConflict?: boolean },
  ) {
    super(message);
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function retryAfterMs(header: string | null, now: number): number | undefined {
  if (header === null) return undefined;
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(ms, 0), MOST_RETRY_AFTER_MS);
}

function refusal({ status, headers }: Response, body: unknown, now: number): RequestError {
  const { error } = (body ?? {}) as { error?: { code?: string; message?: string } };
  const retryAfter = headers.get('retry-after');
  const mayPass = RETRIED_STATUSES.includes(status) || (status === 409 && retryAfter !== null);
  return new RequestError([`HTTP ${status}`, error?.message].filter(Boolean).join(': '), {
    mayPass,
    retryAfterMs: retryAfterMs(retryAfter, now),
    isConflict: status === 409 && !mayPass && error?.code === 'conflict',
  });
}

function isCase(item: unknown): item is Case {
  const { caseDisplayId } = (item ?? {}) as Partial<Case>;
  return typeof caseDisplayId === 'string' && caseDisplayId.trim() !== '';
}

export class Client {
  constructor(
    private readonly account: { baseUrl: string; token: string },
    private readonly timing = REAL_TIMING,
  ) {}

  async cases(run: string): Promise<Case[]> {
    const cases: Case[] = [];
    const query = new URLSearchParams({ limit: String(PAGE_SIZE) });
    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const path = `runs/${encodeURIComponent(run)}/case-keys?${query.toString()}`;
      const { items, nextCursor } = (await this.request(path)) as Record<string, unknown>;
      if (!Array.isArray(items) || !items.every(isCase))
        throw new Error('the answer is not a page of cases');
      cases.push(...items);
      if (nextCursor === null) return cases;
      if (typeof nextCursor !== 'string' || nextCursor <= (query.get('cursor') ?? ''))
        throw new Error('the cursor of the pages does not advance');
      query.set('cursor', nextCursor);
    }
    throw new Error(`there are more than ${MOST_PAGES} pages`);
  }

  report(project: string, body: object): Promise<object> {
    return this.request(`projects/${encodeURIComponent(project)}/reports`, body);
  }

  /** A run that is closed already is as good. */
  async close(run: string): Promise<void> {
    try {
      await this.request(`runs/${encodeURIComponent(run)}/close`, {});
    } catch (error) {
      if (!(error instanceof RequestError && error.details.isConflict)) throw error;
    }
  }

  private async request(path: string, body?: object): Promise<object> {
    let base = this.account.baseUrl;
    while (base.endsWith('/')) base = base.slice(0, -1);
    const url = new URL(`${base}/api/v1/${path}`);
    if (!/^[!-~]+$/.test(this.account.token))
      throw new Error('PROBARA_API_TOKEN holds a character that no token has');
    const headers = {
      authorization: `Bearer ${this.account.token}`,
      accept: 'application/json',
      ...(body && { 'content-type': 'application/json', 'idempotency-key': randomUUID() }),
    };
    const init = { method: body ? 'POST' : 'GET', headers, body: body && JSON.stringify(body) };
    for (const backoffMs of BACKOFF_MS) {
      try {
        return await this.attempt(url, init);
      } catch (error) {
        if (!(error instanceof RequestError && error.details.mayPass)) throw error;
        await this.timing.sleep(
          error.details.retryAfterMs ?? backoffMs * (1 + JITTER * this.timing.random()),
        );
      }
    }
    return this.attempt(url, init);
  }

  private async attempt(url: URL, init: RequestInit): Promise<object> {
    const signal = this.timing.deadline(TIMEOUT_MS);
    let response: Response;
    let body: unknown;
    try {
      // Results go to the address that the user gave, and to no other.
      response = await fetch(url, { ...init, signal, redirect: 'manual' });
      body = parse(await response.text());
    } catch (error) {
      const { cause, message } = error as Error & { cause?: { message?: string } };
      const reason = [message, cause?.message].filter(Boolean).join(': ');
      throw new RequestError(signal.aborted ? `no answer in ${TIMEOUT_MS / 1000} s` : reason, {
        mayPass: true,
      });
    }
    if (!response.ok) throw refusal(response, body, this.timing.now());
    if (typeof body !== 'object' || body === null) throw new Error('the answer is not JSON');
    return body;
  }
}
