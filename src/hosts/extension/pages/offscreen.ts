import { serve } from '../calls';

serve('createUrl', URL.createObjectURL);
serve('revokeUrl', URL.revokeObjectURL);
