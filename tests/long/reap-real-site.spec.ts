import { testRealSite } from '../browser/support/real-site';
import { APACHE_DOCS, PYTHON_DOCS } from '../browser/support/reaping';

testRealSite('python3-doc', PYTHON_DOCS);
testRealSite('apache2-doc', APACHE_DOCS);
