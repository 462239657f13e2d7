interface OpenForm {
  isUnsaved(): boolean;
  /** Whether it was saved. If not, the form shows why. */
  save(): Promise<boolean>;
}

/** The forms in Settings, whose typed text must not go unsaved and unmentioned when they leave the screen. */
class OpenForms {
  readonly #forms = new Set<OpenForm>();

  /** Returns what takes it out again. */
  add(form: OpenForm): () => void {
    this.#forms.add(form);
    return () => this.#forms.delete(form);
  }

  /** Saves what was typed and then leaves, unless a form refuses. With nothing to save, it leaves at once. */
  async saveThen(leave: () => void): Promise<boolean> {
    let isSaved = true;
    for (const form of [...this.#forms]) if (form.isUnsaved() && !(await form.save())) isSaved = false;
    if (isSaved) leave();
    return isSaved;
  }
}

export const settingsForms = new OpenForms();
