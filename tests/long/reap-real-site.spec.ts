import { testRealSite } from '../browser/support/real-site';
import { APACHE_DOCS } from '../browser/support/reaping';

testRealSite('apache2-doc', APACHE_DOCS);
