import { Database } from '../../store/database';
import { registration } from '../client/registration.svelte';

/** The page only reads it. */
export const database = new Database(() => (registration.update = 'applied'));
