import { testInstalling } from '../browser/support/installing';

// npm installs every development dependency again to build it.
testInstalling('a git URL');
