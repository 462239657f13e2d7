import { openFrame } from '../../browser/page/frame';
import { serve } from '../calls';

serve('createUrl', URL.createObjectURL);
serve('openFrame', openFrame);
serve('revokeUrl', URL.revokeObjectURL);
