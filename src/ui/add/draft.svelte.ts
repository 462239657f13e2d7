import type { Resigned } from '../../app/interface/adding';
import type { LinkList } from '../../formats/lists/link-set';
import type { Roles } from '../../formats/lists/tables/manifest-columns';
import type { Problem } from '../../model/problem';

/** A table that waits for the user to say what its columns hold. */
export type OpenQuestion = NonNullable<LinkList['question']> & {
  text: string;
  retry(roles: Roles): Promise<void>;
};

const NO_OPTIONS = { checksum: '', mirrors: '', name: '', subfolder: '', headers: '', paused: false };

/** What stands in the Links form, and what came of the last try. */
class Draft {
  links = $state('');
  optionsOpen = $state(false);
  options = $state({ ...NO_OPTIONS });
  partial = $state.raw<File>();

  /** How many additions are under way. */
  busy = $state(0);
  /** `text` is the line that has the problem. */
  problems: { problem: Problem; text?: string }[] = $state.raw([]);
  notes: string[] = $state.raw([]);
  questions: OpenQuestion[] = $state.raw([]);
  resigned: Resigned[] = $state.raw([]);
  /** Downloads whose links were given once more. */
  givenAgain: string[] = $state.raw([]);

  get hasOptions(): boolean {
    return Object.values(this.options).some(Boolean) || this.partial !== undefined;
  }

  /** Puts text in the box without sending anything. */
  append(text: string): void {
    this.links = [this.links.trim(), text.trim()].filter(Boolean).join('\n');
  }

  note(...sentences: string[]): void {
    this.notes = [...this.notes, ...sentences];
  }

  clearOptions(): void {
    this.options = { ...NO_OPTIONS };
    this.partial = undefined;
  }
}

export const draft = new Draft();
