import { testInstalling } from './support/installing';

testInstalling('its tarball');
