// Installs what the tests need, or prints the one command that would. Runs before any package is installed.
// With --peers it adds the programs that only the long tests and the benchmark use.
import '../scripts/check-node.js';
import { execFileSync, execSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, statSync } from 'node:fs';
import path from 'node:path';

const ROOT = path.resolve(import.meta.dirname, '..');
const TOOLS = path.join(ROOT, '.tools');
const PEERS = process.argv.includes('--peers');
const FOLDERS = [...process.env.PATH.split(path.delimiter), '/usr/sbin', path.join(TOOLS, 'bin')];

const has = (...names) =>
  names.some((name) => FOLDERS.some((folder) => existsSync(path.resolve(folder, name))));
const run = (command) => execSync(command, { cwd: ROOT, stdio: 'inherit' });

/** Each Debian package, and the programs or files of which one shows that it, or its like, is there. */
const PACKAGES = {
  chromium: [process.env.CHROMIUM ?? 'chromium', 'chromium-browser'],
  'firefox-esr': [process.env.FIREFOX ?? 'firefox-esr'],
  nginx: ['nginx'],
  caddy: ['caddy'],
  'apache2-bin': ['apache2'],
  rclone: ['rclone'],
  ffmpeg: ['ffmpeg'],
  python3: ['python3'],
  openssl: ['openssl'],
  iproute2: ['ip'],
  bsdutils: ['script'],
  curl: ['curl'],
  wget: ['wget'],
  unzip: ['unzip'],
  zip: ['zip'],
  '7zip': ['7zz'],
  xvfb: ['Xvfb'],
  openbox: ['openbox'],
  xdotool: ['xdotool'],
  vsftpd: ['vsftpd'],
  microsocks: ['microsocks'],
  'tinyproxy-bin': ['tinyproxy'],
  'python3-doc': ['/usr/share/doc/python3/html/index.html'],
  'apache2-doc': ['/usr/share/doc/apache2-doc/manual/index.html'],
  ...(PEERS && {
    aria2: ['aria2c'],
    wget2: ['wget2'],
    'python3-sphinx': ['sphinx-build'],
    mkdocs: ['mkdocs'],
  }),
};

function installModules() {
  const changedAt = (file) => statSync(path.join(ROOT, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) run('npm ci');
}

function installPackages() {
  const missing = Object.keys(PACKAGES).filter((name) => !has(...PACKAGES[name]));
  if (!missing.length) return;
  const install = `apt-get update && apt-get install -y --no-install-recommends ${missing.join(' ')}`;
  if (process.getuid?.() === 0 && has('apt-get')) {
    run(`export DEBIAN_FRONTEND=noninteractive; ${install}`);
    return;
  }
  console.error(
    `The tests need programs that are not installed. On Debian, run:\n\n  sudo sh -c '${install}'\n`,
  );
  process.exit(1);
}

function installS3Server() {
  if (has('weed')) return;
  // Other tools share the folder, and micromamba takes one that exists only if it is marked as an environment.
  mkdirSync(path.join(TOOLS, 'conda-meta'), { recursive: true });
  appendFileSync(path.join(TOOLS, 'conda-meta/history'), '');
  const args = ['install', '-q', '-y', '-p', TOOLS, '-c', 'conda-forge', 'seaweedfs'];
  if (has('micromamba')) execFileSync('micromamba', args, { stdio: 'inherit' });
  else console.warn(`The S3 tests are skipped without SeaweedFS. To run them: micromamba ${args.join(' ')}`);
}

/** It brings a Python of its own, so it gets a folder apart. */
function installHuggingFaceHub() {
  const folder = path.join(TOOLS, 'huggingface');
  if (existsSync(path.join(folder, 'bin/hf'))) return;
  const args = ['create', '-q', '-y', '-p', folder, '-c', 'conda-forge', 'huggingface_hub'];
  if (has('micromamba')) execFileSync('micromamba', args, { stdio: 'inherit' });
  else console.warn(`The test of --hf-cache is skipped. To run it: micromamba ${args.join(' ')}`);
}

/** It brings a Vite and a Vue of its own, so it stays out of the project's packages. */
function installVitePress() {
  if (!existsSync(path.join(TOOLS, 'vitepress/node_modules/vitepress')))
    run('npm install --prefix .tools/vitepress --ignore-scripts --no-audit --no-fund vitepress@1.6.4');
}

installPackages();
if (PEERS) {
  installVitePress();
  installS3Server();
}
installHuggingFaceHub();
installModules();
// Building a release needs the network, which the long tests and the benchmark run without.
if (PEERS) run('npm exec tsx tests/build-releases.ts');
