import { defaultFields } from './form-fields';

/** What is typed into the form outlives a look at the other tab. */
export const fields = $state(defaultFields());
