import { hasHistory, releasedBuild, RELEASES } from './servers/released';

if (hasHistory()) for (const commit of Object.values(RELEASES)) releasedBuild(commit);
