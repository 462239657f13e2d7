import { openReader } from '../../storage/idb/reads';
import { registration } from '../client/registration.svelte';

export const database = openReader(() => (registration.update = 'applied'));
