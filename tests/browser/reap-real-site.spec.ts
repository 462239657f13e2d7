import { testRealSite } from './support/real-site';
import { PYTHON_DOCS } from './support/reaping';

testRealSite('python3-doc', PYTHON_DOCS);
