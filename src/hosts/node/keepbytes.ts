#!/usr/bin/env node
import '../../../scripts/check-node.js';

void import('./serve').then(({ runServer }) => runServer(process.argv.slice(2)));
