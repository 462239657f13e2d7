import type { Step } from './problems';

/** How a sentence calls on a row's button. */
const MENTIONS: [Step, RegExp][] = [
  ['compare', /\bCompare\b/],
  ['repair', /\bRepair\b/],
  ['start-over', /\bStart over\b/],
  [
    'replace-link',
    /\bReplace link\b|replace it|give (another|a link|a direct one)|get a fresh|another link/i,
  ],
  ['keep-going', /keep going/i],
  ['pick-files', /\bPick\b/],
];

/** A problem's first sentence, which is its cause, and then the others. */
export function sentencesOf(text: string): string[] {
  return text.split(/(?<=\.) (?=[A-Z])/);
}

/** A problem's text without the advice that needs a button which the row lacks. The cause always stays. */
export function textFor(text: string, offered: readonly Step[]): string {
  const isPossible = (clause: string): boolean =>
    MENTIONS.every(([step, mention]) => offered.includes(step) || !mention.test(clause));
  const [cause = '', ...advice] = sentencesOf(text);
  const kept = advice.flatMap((sentence) => {
    if (isPossible(sentence)) return sentence;
    const rest = sentence.split(/; |, or /).filter(isPossible);
    const joined = rest.join('; ').replace(/\.?$/, '.');
    return rest.length > 0 ? joined.charAt(0).toUpperCase() + joined.slice(1) : [];
  });
  return [cause, ...kept].join(' ');
}
