import { tokenize, tokenTypes } from 'css-tree/tokenizer';
import type { Range } from '../../lib/range';

/** Where the links of a stylesheet stand, inside their quotes and with their escapes: `url()`, `@import`, `image-set()`. */
export function cssLinkRanges(css: string): Range[] {
  const ranges: Range[] = [];
  const calls: string[] = [];
  let atRule = '';
  tokenize(css, (type, start, end) => {
    switch (type) {
      case tokenTypes.AtKeyword:
        atRule = css.slice(start, end).toLowerCase();
        break;
      case tokenTypes.Semicolon:
      case tokenTypes.LeftCurlyBracket:
        atRule = '';
        calls.length = 0;
        break;
      case tokenTypes.Function:
      case tokenTypes.LeftParenthesis:
        calls.push(css.slice(start, end).toLowerCase());
        break;
      case tokenTypes.RightParenthesis:
        calls.pop();
        break;
      case tokenTypes.Url:
        if (atRule !== '@namespace')
          ranges.push({ start: css.indexOf('(', start) + 1, end: css[end - 1] === ')' ? end - 1 : end });
        break;
      case tokenTypes.String:
        if (
          atRule !== '@namespace' &&
          /^(@import|url\(|(-webkit-)?image-set\()$/.test(calls.at(-1) ?? atRule)
        )
          ranges.push({ start: start + 1, end: end - 1 });
    }
  });
  return ranges;
}
