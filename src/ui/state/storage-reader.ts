import { openReader } from '../../storage/idb/reader';
import { registration } from '../client/registration.svelte';

export const storage = openReader(() => (registration.update = 'applied'));
