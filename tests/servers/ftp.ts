import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { removeFolder, scratchFolder } from './files';
import { freePort, untilListening } from './ports';
import { program, startProgram, type Program } from './programs';

export interface FtpOptions {
  /** Bytes a second for each connection. */
  rate?: number;
  /** The user `ftp` must then give this password. */
  password?: string;
  /** More lines of vsftpd.conf. */
  lines?: string[];
}

/** A real vsftpd, which needs no account and no root. */
export async function startFtp(root: string, { rate = 0, password, lines = [] }: FtpOptions = {}) {
  const folder = scratchFolder('ftp');
  const port = await freePort();
  const log = path.join(folder, 'log');
  const configuration = `listen=YES
    listen_address=127.0.0.1
    listen_port=${port}
    run_as_launching_user=YES
    seccomp_sandbox=NO
    isolate=NO
    isolate_network=NO
    anonymous_enable=YES
    anon_root=${root}
    anon_max_rate=${rate}
    delay_failed_login=0
    secure_email_list_enable=${password ? 'YES' : 'NO'}
    email_password_file=${folder}/passwords
    xferlog_enable=YES
    log_ftp_protocol=YES
    vsftpd_log_file=${log}`;
  writeFileSync(
    path.join(folder, 'vsftpd.conf'),
    [configuration.replace(/^ +/gm, ''), ...lines, ''].join('\n'),
  );
  writeFileSync(path.join(folder, 'passwords'), `${password}\n`);

  let server: Program | undefined;
  async function restart() {
    await server?.stop();
    server = startProgram(program('vsftpd'), [path.join(folder, 'vsftpd.conf')]);
    await untilListening(server, port);
  }
  await restart();
  return {
    port,
    host: `127.0.0.1:${port}`,
    url: (name = '') => `ftp://127.0.0.1:${port}/${name.split('/').map(encodeURIComponent).join('/')}`,
    restart,
    /** Every command that clients have sent. */
    commands: () =>
      [...readFileSync(log, 'utf8').matchAll(/FTP command: .*, "(.*)"/g)].map(([, line]) => line!),
    async close() {
      await server?.stop();
      await removeFolder(folder);
    },
  };
}
