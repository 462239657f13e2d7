import { start } from '../../../ui/start';
import { extensionHost } from './host';
import Popup from './Popup.svelte';

start(extensionHost, Popup);
