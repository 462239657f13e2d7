import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Range } from '../../src/lib/range';
import { removeFolder, scratchFolder } from './files';
import { freePort, untilListening } from './ports';
import { program, startProgram, type Program } from './programs';

export interface NginxOptions {
  root: string;
  /** `hidden` sends only `Access-Control-Allow-Origin: *`, so a page cannot see Content-Range or ETag. */
  cors?: 'exposed' | 'hidden' | 'none';
  /** For TLS. Absent: one that nobody trusts. */
  certificate?: { certFile: string; keyFile: string };
  /** Bytes a second for each request. nginx sends the first second's worth at once; `link.ts` is exact. */
  rate?: number;
  /** HTTPS, with a self-signed certificate that the test browsers accept. */
  tls?: boolean;
  /** Browsers speak HTTP/2 only over TLS, so this turns that on too. */
  http2?: boolean;
  /** Any of 127.0.0.*, for a test that needs several host names. */
  host?: string;
  /** Absent: a free one. */
  port?: number;
  /** More directives for the `server` block, and for the `http` block around it. */
  server?: string;
  http?: string;
}

/** nginx logs a request when it ends, and never one that was in flight when it stopped. */
export interface LoggedRequest {
  method: string;
  /** With its query, as it was sent. */
  path: string;
  protocol: string;
  status: number;
  /** Half-open; absent without a Range header. */
  range?: Range;
  /** Body bytes handed to the socket. */
  sent: number;
  connection: number;
  /** Milliseconds since the epoch. */
  startedAt: number;
  endedAt: number;
}

const CORS = {
  exposed: `add_header Access-Control-Allow-Origin * always;
    add_header Access-Control-Expose-Headers * always;
    add_header Access-Control-Allow-Headers "*, Authorization" always;
    if ($request_method = OPTIONS) { return 204; }`,
  hidden: 'add_header Access-Control-Allow-Origin *;',
  none: '',
};

const TYPES = `text/html html htm; text/css css; text/javascript js mjs; text/plain txt; text/xml xml;
  application/json json; application/manifest+json webmanifest; application/wasm wasm; application/pdf pdf;
  application/zip zip; image/png png; image/gif gif; image/jpeg jpg jpeg; image/svg+xml svg; image/x-icon ico;
  font/woff2 woff2;`;

export class Nginx {
  readonly origin: string;
  private readonly folder = scratchFolder('nginx');
  private process?: Program;

  private constructor(
    private options: NginxOptions,
    readonly host: string,
    readonly port: number,
  ) {
    const { http2, tls = http2 } = options;
    this.origin = `${tls ? 'https' : 'http'}://${host}:${port}`;
    if (tls) makeCertificate(this.folder);
  }

  static async start(options: NginxOptions) {
    const host = options.host ?? '127.0.0.1';
    const nginx = new Nginx(options, host, options.port || (await freePort(host)));
    await nginx.restart();
    return nginx;
  }

  get pid() {
    return this.process!.pid;
  }

  url(file: string | { name: string } = '') {
    const name = typeof file === 'string' ? file : file.name.split('/').map(encodeURIComponent).join('/');
    return `${this.origin}/${name}`;
  }

  /** Drops every connection and starts again on the same port, keeping the log. */
  async restart(changes: Partial<NginxOptions> = {}) {
    await this.stop();
    this.options = { ...this.options, ...changes };
    writeFileSync(path.join(this.folder, 'nginx.conf'), this.configuration());
    this.process = startProgram(program('nginx'), ['-p', this.folder, '-c', 'nginx.conf', '-e', 'stderr']);
    await untilListening(this.process, this.port, this.host);
  }

  async stop() {
    await this.process?.stop();
  }

  async close() {
    await this.stop();
    await removeFolder(this.folder);
  }

  /** Every request so far, or those for one file. */
  requests(file?: string | { name: string }) {
    const lines = readFileSync(path.join(this.folder, 'access.log'), 'utf8').split('\n').slice(0, -1);
    const wanted = file === undefined ? undefined : new URL(this.url(file)).pathname;
    return lines.map(parseLogLine).filter(({ path }) => !wanted || path.split('?')[0] === wanted);
  }

  clearLog() {
    writeFileSync(path.join(this.folder, 'access.log'), '');
  }

  private configuration() {
    const { root, cors = 'exposed', rate = 0, http2, tls = http2, server = '', http = '' } = this.options;
    const { certFile = 'cert.pem', keyFile = 'key.pem' } = this.options.certificate ?? {};
    const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
    return `daemon off; master_process off; pid nginx.pid; error_log stderr;
      events { worker_connections 1024; }
      http {
        types { ${TYPES} }
        default_type application/octet-stream;
        sendfile on;
        ${temporary.map((kind) => `${kind}_temp_path temp;`).join(' ')}
        log_format tabs '$request_method\\t$request_uri\\t$server_protocol\\t$status\\t$http_range\\t'
          '$body_bytes_sent\\t$connection\\t$msec\\t$request_time';
        access_log access.log tabs;
        ${http}
        server {
          listen ${this.host}:${this.port} ${tls ? 'ssl' : ''} ${http2 ? 'http2' : ''};
          ${tls ? `ssl_certificate ${certFile}; ssl_certificate_key ${keyFile};` : ''}
          root ${JSON.stringify(root)};
          limit_rate ${Math.round(rate)};
          ${CORS[cors]}
          ${server}
        }
      }`;
  }
}

function makeCertificate(cwd: string) {
  const args = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -keyout key.pem -out cert.pem';
  execFileSync(program('openssl'), args.split(' '), { cwd, stdio: 'pipe' });
}

function parseLogLine(line: string): LoggedRequest {
  const [method, path, protocol, status, range, sent, connection, ended, seconds] = line.split('\t');
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(range!) ?? [];
  return {
    method: method!,
    path: path!,
    protocol: protocol!,
    status: Number(status),
    range: first ? { start: Number(first), end: last ? Number(last) + 1 : Infinity } : undefined,
    sent: Number(sent),
    connection: Number(connection),
    startedAt: (Number(ended) - Number(seconds)) * 1000,
    endedAt: Number(ended) * 1000,
  };
}

export function bytesSent(requests: LoggedRequest[]) {
  return requests.reduce((sum, { sent }) => sum + sent, 0);
}

/**
 * The most requests that were in flight together for longer than `lastingMs`. The log's clock counts whole
 * milliseconds, and the server hears late of a request that was given up, so a shorter overlap may be none.
 */
export function mostAtOnce(requests: LoggedRequest[], lastingMs = 2) {
  const inFlightAt = (at: number) =>
    requests.filter((r) => r.startedAt <= at && at + lastingMs < r.endedAt).length;
  return Math.max(0, ...requests.map(({ startedAt }) => inFlightAt(startedAt)));
}
