// The published types of http-link-header would bring Node's globals into the page and the worker.
declare module 'http-link-header' {
  const LinkHeader: { parse(header: string): { rel(relation: string): { uri: string; pri?: string }[] } };
  export default LinkHeader;
}

// These entry points leave out css-tree's grammar data, and have no types of their own.
declare module 'css-tree/tokenizer' {
  export { tokenize, tokenTypes } from 'css-tree';
}
declare module 'css-tree/utils' {
  export { string } from 'css-tree';
}
