import type { Handler } from './handler';
import { archiveOrg } from './sites/archive-org';
import { ftp } from './sites/ftp';
import { gitHub, gitHubFile } from './sites/github';
import { googleDrive } from './sites/google-drive';
import { createHuggingFace } from './sites/hugging-face';
import { metalink } from './sites/metalink';
import { nextcloud } from './sites/nextcloud';
import { createS3 } from './sites/s3';
import { web } from './sites/web';
import { zenodo } from './sites/zenodo';

/** A link goes to the first handler that matches it and has the step in question. */
export function createHandlers(): Handler[] {
  return [
    createHuggingFace(),
    gitHub,
    gitHubFile,
    zenodo,
    archiveOrg,
    createS3(),
    googleDrive,
    nextcloud,
    metalink,
    ftp,
    web, // The default stays last.
  ];
}
