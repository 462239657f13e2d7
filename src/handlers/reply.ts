// For a handler that performs a request itself.
export { replyOf } from '../engine/reply';
