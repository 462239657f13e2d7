import type { Handler } from '../handler';

export const web: Handler = {
  name: 'Web',
  schemes: ['http', 'https', 'data'],
  request: (request, { send }) => send(request),
};
