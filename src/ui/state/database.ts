import { openReader } from '../../store/reads';
import { registration } from '../client/registration.svelte';

export const database = openReader(() => (registration.update = 'applied'));
