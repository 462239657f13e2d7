// `long/reap-real-site.spec.ts` reaps whole sites.
import { testRealSite } from './support/real-site';
import { PYTHON_DOCS } from './support/reaping';

testRealSite('the tutorial in python3-doc', PYTHON_DOCS, { folder: 'tutorial/', leastFiles: 25 });
