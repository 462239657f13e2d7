#!/usr/bin/env node
import '../../../scripts/check-node.js';

// Each half loads only its own libraries, since a script may start `get` for every file.
const [verb, ...args] = process.argv.slice(2);
if (verb === 'get' || verb === 'reap')
  void import('./terminal/main').then(({ runInTerminal }) => runInTerminal(verb, args));
else void import('./serve').then(({ runServer }) => runServer(process.argv.slice(2)));
