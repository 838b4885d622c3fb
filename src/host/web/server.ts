// The HTTP server: perch's own addresses, sockets that need a token, and the files under its root.

import { constants } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename } from 'node:path';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import mime from 'mime';
import { type WebSocket, WebSocketServer } from 'ws';
import { Refusal } from '../kept/adapter';
import type { ServerOptions } from '../protocol';
import { allowedHosts, hostsOf, isLoopback, objectionTo, servedPath } from './guards';

export interface ServerHooks {
  /** Called before a file is read, or found to be missing. */
  reading(path: string): void;
  log(text: string): void;
}

/** What a page says is cut to the protocol's limit later, so here it need only be a string. */
const LONGEST_MESSAGE = constants.MAX_STRING_LENGTH;

function answer(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
}

function typeOf(path: string): string {
  const type = mime.getType(basename(path)) ?? 'application/octet-stream';
  return type.startsWith('text/') ? `${type}; charset=utf-8` : type;
}

export class Server {
  /** The addresses that reach it, the best first. */
  urls: string[] = [];
  isExposed = false;
  private readonly http = createServer();
  private readonly sockets = new WebSocketServer({ noServer: true, maxPayload: LONGEST_MESSAGE });
  private readonly own = new Map<string, { type: string; body: () => Promise<string> | string }>();
  private readonly tokens = new Map<string, (socket: WebSocket) => void>();
  private hosts = new Set<string>();
  private root = '';

  constructor(
    private readonly options: ServerOptions,
    private readonly hooks: ServerHooks,
  ) {
    this.http.on('upgrade', this.upgrade.bind(this));
    this.http.on('request', (request, response) => {
      void this.respond(request, response)
        .catch(() => {
          if (response.headersSent) response.destroy();
          else answer(response, 400, 'That cannot be served.');
        })
        .then(() => {
          this.note(request, response.statusCode);
        });
    });
  }

  /** Takes any free port if `port` is busy, or 0. */
  async listen(port: number): Promise<void> {
    const { root, bindAddress } = this.options;
    this.root = await realpath(root).catch(() => {
      throw new Refusal(`The server's root, ${root}, does not exist.\nCheck --server-root.`);
    });
    const bind = (at: number) => once(this.http.listen(at, bindAddress), 'listening');
    await bind(port)
      .catch(() => bind(0))
      .catch((error: unknown) => {
        const { code = '' } = error as NodeJS.ErrnoException;
        throw new Refusal(
          `The server cannot listen at ${bindAddress} (${code}).\nGive --bind-address one of this machine's addresses.`,
        );
      });
    const bound = this.http.address() as AddressInfo;
    this.hosts = allowedHosts(bound.address, bindAddress);
    this.urls = hostsOf(bound.address).map((host) => `http://${host}:${String(bound.port)}`);
    this.isExposed = !isLoopback(bound.address);
  }

  /** Serves `body` at a path, as the type of `name`, until the result is called. */
  offer(path: string, body: () => Promise<string> | string, name = path): () => void {
    this.own.set(path, { type: typeOf(name), body });
    return () => this.own.delete(path);
  }

  /** Makes a token with which a page may open a socket. */
  admit(connected: (socket: WebSocket) => void): string {
    const token = randomUUID();
    this.tokens.set(token, connected);
    return token;
  }

  revoke(token: string): void {
    this.tokens.delete(token);
  }

  private note({ method = '', url = '' }: IncomingMessage, status: number): void {
    // The query may hold a token.
    if (this.options.verbose)
      this.hooks.log(`${method} ${url.replace(/\?.*/, '')} ${String(status)}`);
  }

  private upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const connected = this.tokens.get(request.url?.split('?token=')[1] ?? '');
    if (!connected || objectionTo(request, this.hosts)) {
      socket
        .on('error', () => undefined)
        .end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n');
      this.note(request, 403);
      return;
    }
    this.sockets.handleUpgrade(request, socket, head, (opened) => {
      // 'close' follows an error.
      connected(opened.on('error', () => undefined));
    });
  }

  private async respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeader('cache-control', 'no-store').setHeader('x-content-type-options', 'nosniff');
    const objection = objectionTo(request, this.hosts);
    const [pathname = ''] = (request.url ?? '').split('?');
    const own = this.own.get(pathname);
    if (objection) {
      answer(response, 403, objection);
    } else if (request.method !== 'GET' && request.method !== 'HEAD') {
      answer(response.setHeader('allow', 'GET, HEAD'), 405, 'Files can only be read.');
    } else if (own) {
      const body = await own.body();
      response.setHeader('content-security-policy', "frame-ancestors 'self'");
      response.writeHead(200, { 'content-type': own.type }).end(body);
    } else if (pathname === '/') {
      response.writeHead(302, { location: '/browser' }).end();
    } else {
      await this.sendFile(pathname, response);
    }
  }

  private async sendFile(pathname: string, response: ServerResponse): Promise<void> {
    const path = await servedPath(this.root, pathname);
    if (path) this.hooks.reading(path);
    const stats = path ? await stat(path).catch(() => undefined) : undefined;
    if (!path || !stats?.isFile()) {
      answer(response, 404, 'There is no such file to serve.');
      return;
    }
    response.writeHead(200, { 'content-type': typeOf(path), 'content-length': stats.size });
    await pipeline(createReadStream(path), response);
  }
}
